#pragma once

#include "cuda/number_lane.cuh"
#include "cuda/segmented/tree.cuh"

#include <array>

namespace stridewise::detail::cuda {

/// Calls `f` with the job's operation, in the kernel that is compiled for it.
template <int Size, bool Scaled, class Function>
__device__ void with_own_operation(const segment_tree& tree, Function f) {
  follow_earlier_kernel();
  with_operation<Size>(tree.job.math, [&]<class Operation>(const Operation& op) {
    if constexpr (is_scaled<Operation> == Scaled) f(op);
  });
}

/// One lane's tree, as an operation's values.
template <class Operation, class T = Operation::value_type>
class lane_tree {
 public:
  using number = Operation::number_type;
  using siblings = std::array<T, fan_out>;

  __device__ lane_tree(const Operation& op, const segment_tree& tree, index_t lane)
      : op_(op), tree_(tree), lane_(lane) {}

  __device__ T& node(int level, index_t position) const {
    return *reinterpret_cast<T*>(start_of(level) + position * tree_.node_stride);
  }

  /// Up to `fan_out` neighbours of a level. Those past `count` are the identity.
  __device__ siblings load(int level, index_t begin, int count) const {
    siblings values;
    if (level == 0) {
      const auto numbers = elements(tree_.job.from, tree_.from).load(begin, count);
      unrolled<fan_out>([&](int i) { values[i] = op_.enter(numbers[i]); });
    } else {
      values = nodes(level).load(begin, count);
    }
    unrolled<fan_out>([&](int i) { values[i] = i < count ? values[i] : op_.identity; });
    return values;
  }

  /// Level 0 goes to the job's output.
  __device__ void store(int level, index_t begin, int count, const siblings& values) const {
    if (level > 0) return nodes(level).store(begin, count, values);
    std::array<number, fan_out> numbers;
    unrolled<fan_out>([&](int i) { numbers[i] = op_.leave(values[i]); });
    elements(tree_.job.to, tree_.to).store(begin, count, numbers);
  }

  /// How many children a node has.
  __device__ int children_of(int level, index_t position) const {
    return static_cast<int>(min(tree_.length(level - 1) - position * fan_out, index_t{fan_out}));
  }

  /// Turns siblings into their running totals, which start afresh at each of `heads`.
  __device__ void add_up(siblings& values, unsigned heads) const {
    T running = op_.identity;
    unrolled<fan_out>([&](int i) {
      running = op_((heads >> i & 1) != 0 ? op_.identity : running, values[i]);
      values[i] = running;
    });
  }

 private:
  __device__ std::byte* start_of(int level) const {
    return tree_.totals + lane_ * tree_.lane_stride + tree_.first_nodes[level] * tree_.node_stride;
  }
  __device__ number_lane<T, fan_out> nodes(int level) const {
    return {start_of(level), tree_.node_stride, {}};
  }
  __device__ number_lane<number, fan_out> elements(const operand& part, stored_type stored) const {
    return {tree_.job.shape.start(part, lane_), part.stride, stored};
  }

  const Operation& op_;
  const segment_tree& tree_;
  index_t lane_;
};

/// Notes that the offset at `position` is bad.
__device__ inline void note_bad_offset(const segment_tree& tree, index_t position) {
  atomicMax(tree.from_bad_offset, tree.job.segments.count + 1 - position);
}

}  // namespace stridewise::detail::cuda
