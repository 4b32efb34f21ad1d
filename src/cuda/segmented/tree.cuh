#pragma once

#include "core/jobs/segmented.hpp"
#include "cuda/number_lane.cuh"

#include <array>
#include <type_traits>

// A segment tree over each lane, in scratch. Level 0 is the lane itself, and a node of any other
// level holds the total of eight neighbours below it. The tree's shape depends only on the lane's
// length, so the bits repeat, and no thread has much to do however the segments' lengths are mixed.

namespace stridewise::detail::cuda {

inline constexpr int fan_bits = 3;
inline constexpr int fan_out = 1 << fan_bits;
inline constexpr int most_tree_levels = 21;

/// Where the nodes of all lanes' trees lie. A level has only the nodes whose children all exist.
struct segment_trees {
  /// With `interleaved`, the lanes' nodes of one position lie side by side.
  segment_trees(const arithmetic_job& job, bool interleaved)
      : job(job),
        from(stored_as(job.math, job.math.from)),
        multiplies(job.from.stride == 0 && job.math.operation == op::sum &&
                   !job.math.is_rounded_sum()) {
    for (; !multiplies && length(top + 1) > 0; ++top) {
      first_nodes[top + 2] = first_nodes[top + 1] + divide_up(length(top + 1), fan_out) * fan_out;
    }
    const index_t size = job.math.value_size();
    node_stride = interleaved ? size * job.shape.count : size;
    lane_stride = interleaved ? size : size * first_nodes[top + 1];
  }

  STRIDEWISE_HOST_DEVICE index_t length(int level) const {
    return job.shape.length >> fan_bits * level;
  }
  index_t bytes() const { return first_nodes[top + 1] * job.shape.count * job.math.value_size(); }

  arithmetic_job job;
  stored_type from;
  /// A sum of one repeated integer, which is how runs are counted, needs no nodes.
  bool multiplies;
  int top = 0;
  /// Counted from the first of level 1, and multiples of the fan-out.
  index_t first_nodes[most_tree_levels + 2]{};
  std::byte* nodes = nullptr;
  index_t node_stride = 0;
  index_t lane_stride = 0;
};

/// One lane's tree, as an operation's values.
template <class Operation, class T = Operation::value_type>
class lane_tree {
 public:
  __device__ lane_tree(const Operation& op, const segment_trees& trees, index_t lane)
      : op_(op),
        trees_(trees),
        elements_(trees.job.shape.start(trees.job.from, lane), trees.job.from.stride, trees.from),
        nodes_(trees.nodes + lane * trees.lane_stride, trees.node_stride, {}) {}

  /// The total of up to `fan_out` neighbours in a level.
  __device__ T fold(int level, index_t begin, int count) const {
    std::array<T, fan_out> values;
    if (level == 0) {
      const auto numbers = elements_.load(begin, count);
      unrolled<fan_out>([&](int i) { values[i] = op_.enter(numbers[i]); });
    } else {
      values = nodes_.load(trees_.first_nodes[level] + begin, count);
    }
    T total = op_.identity;
    unrolled<fan_out>([&](int i) {
      if (i < count) total = op_(total, values[i]);
    });
    return total;
  }

  /// Whether a range's total needs no query.
  __device__ bool is_direct(index_range range) const {
    return range.size() <= fan_out || trees_.multiplies;
  }

  /// The total of such a range.
  __device__ T direct(index_range range) const {
    if (range.size() == 0) return op_.identity;
    if constexpr (std::is_same_v<Operation, addition<T>> && std::is_integral_v<T>) {
      if (trees_.multiplies) return fold(0, 0, 1) * static_cast<T>(range.size());
    }
    return fold(0, range.begin, static_cast<int>(range.size()));
  }

  /// Works a node out from its children.
  __device__ void build(int level, index_t position) const {
    nodes_.store(trees_.first_nodes[level] + position, 1,
                 {fold(level - 1, position * fan_out, fan_out)});
  }

  /// Each level gives the nodes at the two ends of the range whose parents reach beyond it. The
  /// range is longer than the fan-out.
  __device__ T query(index_range range) const {
    // The loop waits for one end after another.
    elements_.prefetch(range.end - 1);
    nodes_.prefetch(range.begin >> fan_bits);
    nodes_.prefetch((range.end >> fan_bits) - 1);
    T total = op_.identity;
#pragma unroll 1
    for (int level = 0; range.begin < range.end; ++level) {
      const index_range parents{(range.begin + fan_out - 1) >> fan_bits, range.end >> fan_bits};
      const index_t left_end = min(range.end, parents.begin * fan_out);
      const index_t right_begin = max(left_end, parents.end * fan_out);
#pragma unroll 1
      for (int side = 0; side < 2; ++side) {
        const index_t begin = side == 0 ? range.begin : right_begin;
        const auto count = static_cast<int>((side == 0 ? left_end : range.end) - begin);
        if (count > 0) total = op_(total, fold(level, begin, count));
      }
      range = parents;
    }
    return total;
  }

 private:
  const Operation& op_;
  const segment_trees& trees_;
  number_lane<typename Operation::number_type, fan_out> elements_;
  number_lane<T, fan_out> nodes_;
};

}  // namespace stridewise::detail::cuda
