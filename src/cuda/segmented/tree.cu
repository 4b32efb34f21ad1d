#include "cuda/segmented/tree.cuh"

#include "cuda/raise.cuh"
#include "cuda/segmented/lane_tree.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

/// Level 1 has its heads from the offsets. A higher node has them from its children.
__device__ unsigned heads_of(const segment_tree& tree, int level, index_t lane, index_t position) {
  if (tree.heads == nullptr) return 0;
  std::uint8_t& own = tree.heads[tree.first_nodes[level] + position];
  if (level == 1) return own;
  const auto* const below = tree.heads + tree.first_nodes[level - 1];
  const std::uint64_t children = reinterpret_cast<const std::uint64_t*>(below)[position];
  unsigned heads = 0;
  unrolled<fan_out>([&](int i) { heads |= (children >> 8 * i & 0xff) != 0 ? 1U << i : 0; });
  if (lane == 0) own = heads;
  return heads;
}

/// A node's total is that of its children from the last head on.
template <int Size, bool Scaled>
__global__ void __launch_bounds__(block_threads, Scaled ? 1 : blocks_per_processor)
    up_sweep_kernel(const __grid_constant__ segment_tree tree) {
  with_own_operation<Size, Scaled>(tree, [&](const auto& op) {
#pragma unroll 1
    for (int level = tree.lowest_level; level <= tree.highest_level; ++level) {
      tree.grid.for_each(tree.length(level), [&](index_t lane, index_t position) {
        const lane_tree own{op, tree, lane};
        const unsigned heads = heads_of(tree, level, lane, position);
        auto values = own.load(level - 1, position * fan_out, own.children_of(level, position));
        own.add_up(values, heads);
        own.node(level, position) = values.back();
      });
      __syncthreads();
    }
  });
}

__global__ void report_kernel(const __grid_constant__ segment_tree tree) {
  follow_earlier_kernel();
  const auto from_bad = static_cast<index_t>(*tree.from_bad_offset);
  if (from_bad == 0 || thread_index() > 0) return;
  const segment_offsets& offsets = tree.job.segments;
  raise(tree.faults, offsets.fault_at(offsets.count + 1 - from_bad, tree.job.shape.length));
}

}  // namespace

segment_tree::segment_tree(const segmented_job& job, bool has_heads, address scratch)
    : job(job),
      from(stored_as(job.math, job.math.from)),
      to(stored_as(job.math, job.math.to)),
      grid(job.shape, job.from, job.shape.length) {
  do {
    ++top;
    first_nodes[top + 1] = first_nodes[top] + divide_up(length(top), fan_out) * fan_out;
  } while (length(top) > 1);
  const index_t nodes = first_nodes[top + 1];
  const index_t size = job.math.value_size();
  node_stride = grid.lanes_are_closer() ? size * job.shape.count : size;
  lane_stride = grid.lanes_are_closer() ? size : size * nodes;

  scratch_layout parts;
  const auto add = [&](index_t count, index_t element_size) {
    const index_t offset = parts.add(count, element_size);
    return scratch.base == nullptr ? nullptr : scratch.pointer() + offset;
  };
  from_bad_offset = reinterpret_cast<unsigned long long*>(add(1, sizeof(*from_bad_offset)));
  if (has_heads) heads = reinterpret_cast<std::uint8_t*>(add(nodes, 1));
  cleared_bytes = parts.bytes();
  totals = add(nodes * job.shape.count, size);
  scratch_bytes = parts.bytes();
}

int first_small_level(const segment_tree& tree) {
  int level = 1;
  while (level <= tree.top && tree.length(level) * tree.job.shape.count > block_threads) ++level;
  return level;
}

void launch_level(kernel_chain& chain, const tree_kernels& kernels, segment_tree tree, int level) {
  if (level > tree.top) return;
  const bool is_small = level == first_small_level(tree);
  tree.lowest_level = level;
  tree.highest_level = is_small ? tree.top : level;
  tree.grid = {tree.job.shape, tree.job.from, tree.length(level)};
  chain.launch(kernels.of(tree.job.math), is_small ? 1 : tree.grid.tasks(tree.length(level)), tree);
}

tree_builder::tree_builder(const kernel_loader& loader)
    : up_(loader, [](auto size, auto scaled) { return up_sweep_kernel<size(), scaled()>; }),
      report_(loader.load(sized_kernel<segment_tree>{report_kernel})) {}

void tree_builder::clear(const segment_tree& tree, cudaStream_t stream) {
  check(cudaMemsetAsync(tree.from_bad_offset, 0, tree.cleared_bytes, stream),
        "starting on segments");
}

void tree_builder::sweep_up(kernel_chain& chain, const segment_tree& tree) const {
  for (int level = 1; level <= first_small_level(tree); ++level) {
    launch_level(chain, up_, tree, level);
  }
}

void tree_builder::report_bad_offset(kernel_chain& chain, segment_tree tree,
                                     const destination& on) const {
  tree.faults = on.faults_of(tree.job.call);
  chain.launch_all(report_, 1, tree);
}

}  // namespace stridewise::detail::cuda
