// A thread finds a segment's result by a range query in the tree.

#include "cuda/kernel_loader.hpp"
#include "cuda/segmented/lane_tree.cuh"

namespace stridewise::detail::cuda {
namespace {

/// Each level gives the nodes at the two ends of the range whose parents reach beyond it.
template <class Operation, class T = Operation::value_type>
__device__ T total_of(const Operation& op, const lane_tree<Operation>& own, index_range range) {
  T total = op.identity;
#pragma unroll 1
  for (int level = 0; range.begin < range.end; ++level) {
    const index_range parents{(range.begin + fan_out - 1) >> fan_bits, range.end >> fan_bits};
    const index_t left_end = min(range.end, parents.begin * fan_out);
    const index_t right_begin = max(left_end, parents.end * fan_out);
#pragma unroll 1
    for (int side = 0; side < 2; ++side) {
      const index_t begin = side == 0 ? range.begin : right_begin;
      const auto count = static_cast<int>((side == 0 ? left_end : range.end) - begin);
      if (count == 0) continue;
      auto values = own.load(level, begin, count);
      own.add_up(values, 0);
      total = op(total, values.back());
    }
    range = parents;
  }
  return total;
}

template <int Size, bool Scaled>
__global__ void __launch_bounds__(block_threads, Scaled ? 1 : blocks_per_processor)
    query_kernel(const __grid_constant__ segment_tree tree) {
  with_own_operation<Size, Scaled>(tree, [&]<class Operation>(const Operation& op) {
    const segmented_job& job = tree.job;
    tree.grid.for_each(tree.count.read(job.segments.count), [&](index_t lane, index_t segment) {
      const index_range range = job.segments.up_to(segment + 1);
      if (!range.fits(job.shape.length)) {
        const bool starts_inside = 0 <= range.begin && range.begin <= job.shape.length;
        return note_bad_offset(tree, starts_inside ? segment + 1 : segment);
      }
      const number_lane<typename Operation::number_type, 1> results{job.shape.start(job.to, lane),
                                                                    job.to.stride, tree.to};
      results.store(segment, 1, {op.leave(total_of(op, {op, tree, lane}, range))});
    });
  });
}

class segmented_reduce_runner final : public runner<segmented_reduce_job> {
 public:
  explicit segmented_reduce_runner(const kernel_loader& loader)
      : loader_(loader),
        builder_(loader),
        query_(loader, [](auto size, auto scaled) { return query_kernel<size(), scaled()>; }) {}

  index_t scratch_bytes(const segmented_reduce_job& job) const override {
    return segment_tree{job, false}.scratch_bytes;
  }

  void run(const segmented_reduce_job& job, address scratch, const destination& on) const override {
    segment_tree tree{job, false, scratch};
    tree_builder::clear(tree, on.stream);
    kernel_chain chain{loader_, on.stream};
    builder_.sweep_up(chain, tree);
    tree.count = job.count;
    tree.grid = {job.shape, job.from, job.segments.count};
    chain.launch(query_.of(job.math), tree.grid.tasks(job.segments.count), tree);
    builder_.report_bad_offset(chain, tree, on);
  }

 private:
  kernel_loader loader_;
  tree_builder builder_;
  tree_kernels query_;
};

}  // namespace

template <>
loaded<segmented_reduce_job> load<segmented_reduce_job>(int device) {
  return std::make_unique<segmented_reduce_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
