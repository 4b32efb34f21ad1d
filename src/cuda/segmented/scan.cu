// The offsets become head flags, and a sweep up the tree and another down it scan each lane.

#include "cuda/kernel_loader.hpp"
#include "cuda/segmented/lane_tree.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

/// Checks the offsets, and sets the bit of each in the heads of level 1.
__global__ void __launch_bounds__(block_threads)
    mark_heads_kernel(const __grid_constant__ segment_tree tree) {
  const segment_offsets& offsets = tree.job.segments;
  const index_t length = tree.job.shape.length;
#pragma unroll 1
  for (index_t first = index_t{blockIdx.x} * block_threads; first <= offsets.count;
       first += index_t{gridDim.x} * block_threads) {
    const index_t position = min(first + thread_index(), offsets.count);
    const index_range range = offsets.up_to(position);
    const bool fits = range.fits(length);
    if (!fits) note_bad_offset(tree, position);
    const index_t word = fits ? range.end / 32 : -1;
    const bool is_new = fits && range.begin < range.end && range.end < length;
    std::uint32_t bits = is_new ? 1U << range.end % 32 : 0;
    // Offsets in one word are neighbours, and the last of them writes for all.
    unrolled<bits_for(warp_threads)>([&](int step) {
      const std::uint32_t earlier = from_earlier(bits, 1 << step);
      if (from_earlier(word, 1 << step) == word) bits |= earlier;
    });
    const bool goes_on = from_thread(word, index_in_warp() + 1) == word;
    if (bits != 0 && (!goes_on || index_in_warp() == warp_threads - 1)) {
      atomicOr(reinterpret_cast<std::uint32_t*>(tree.heads) + word, bits);
    }
  }
}

/// Replaces the totals of a node's children by the results at their ends, which the node and the
/// one before it hold for themselves.
template <class Operation, class T = Operation::value_type>
__device__ void scan_children(const Operation& op, const segment_tree& tree, int level,
                              index_t lane, index_t position) {
  const lane_tree own{op, tree, lane};
  const unsigned heads = tree.heads[tree.first_nodes[level] + position];
  const T start = position > 0 ? own.node(level, position - 1) : op.identity;
  const T end = own.node(level, position);
  const int count = own.children_of(level, position);
  auto values = own.load(level - 1, position * fan_out, count);
  own.add_up(values, heads);
  const scan_part<T> part{start, end, values.back()};
  const bool is_exclusive = tree.exclusive && level == 1;
  T earlier = start;
  unrolled<fan_out>([&](int i) {
    T result = values[i];
    if (heads == 0) {
      result = result_in(op, part, result);
    } else if ((heads & ((2U << i) - 1)) == 0) {
      result = op(start, result);
    }
    if ((heads >> i & 1) != 0) earlier = op.identity;
    values[i] = is_exclusive ? earlier : result;
    earlier = result;
  });
  own.store(level - 1, position * fan_out, count, values);
}

template <int Size, bool Scaled>
__global__ void __launch_bounds__(block_threads, Scaled ? 1 : blocks_per_processor)
    down_sweep_kernel(const __grid_constant__ segment_tree tree) {
  with_own_operation<Size, Scaled>(tree, [&](const auto& op) {
    if (*tree.from_bad_offset != 0) return;
#pragma unroll 1
    for (int level = tree.highest_level; level >= tree.lowest_level; --level) {
      tree.grid.for_each(tree.length(level), [&](index_t lane, index_t position) {
        scan_children(op, tree, level, lane, position);
      });
      __syncthreads();
    }
  });
}

class segmented_scan_runner final : public runner<segmented_scan_job> {
 public:
  explicit segmented_scan_runner(const kernel_loader& loader)
      : loader_(loader),
        mark_heads_(loader.load(sized_kernel<segment_tree>{mark_heads_kernel})),
        builder_(loader),
        down_(loader, [](auto size, auto scaled) { return down_sweep_kernel<size(), scaled()>; }) {}

  index_t scratch_bytes(const segmented_scan_job& job) const override {
    return segment_tree{job, true}.scratch_bytes;
  }

  void run(const segmented_scan_job& job, address scratch, const destination& on) const override {
    segment_tree tree{job, true, scratch};
    tree.exclusive = job.exclusive;
    tree_builder::clear(tree, on.stream);
    kernel_chain chain{loader_, on.stream};
    chain.launch(mark_heads_, divide_up(job.segments.count + 1, block_threads), tree);
    builder_.sweep_up(chain, tree);
    for (int level = first_small_level(tree); level > 0; --level) {
      launch_level(chain, down_, tree, level);
    }
    builder_.report_bad_offset(chain, tree, on);
  }

 private:
  kernel_loader loader_;
  sized_kernel<segment_tree> mark_heads_;
  tree_builder builder_;
  tree_kernels down_;
};

}  // namespace

template <>
loaded<segmented_scan_job> load<segmented_scan_job>(int device) {
  return std::make_unique<segmented_scan_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
