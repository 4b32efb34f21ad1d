// Searches a static B+ tree of the table's codes, whose nodes are one sector of memory each. Level
// 0 has every code, and each further level the last code of each whole node below it. The first
// level that fits is searched in shared memory, in Eytzinger order, where the first steps of a warp
// meet no bank conflicts. A short table is that level itself, and takes no scratch.

#include "cuda/lane_grid.cuh"
#include "cuda/search/methods.hpp"

#include <array>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

constexpr int top_bytes = 64 << 10;
constexpr int most_levels = 24;
/// The values that a thread follows down the tree together.
constexpr int batch = 4;

template <class Code>
struct alignas(sector_bytes) tree_node {
  static constexpr int width = sector_bytes / sizeof(Code);
  static constexpr int bits = bits_for(width);

  Code codes[width];
};

struct tree_arguments {
  search_job job;
  lane_grid grid;
  void* nodes = nullptr;
  int levels = 0;     ///< In global memory.
  int top_depth = 0;  ///< The top level has at most 2 to this power of codes.
  index_t first_nodes[most_levels + 1]{};

  /// An entry past a level's end is the greatest code, which comes before no value.
  template <class Code>
  __device__ Code entry(int level, index_t number) const {
    const index_t position = ((number + 1) << level * tree_node<Code>::bits) - 1;
    if (position >= job.table_length) return ~Code{0};
    Code code = 0;
    with_unsigned_in<Code>(job.parts.size, [&]<class Key>(Key) {
      code = job.parts.order.as<Key>().canonical(job.shape.walk<Key>(job.table, 0)[position]);
    });
    return code;
  }
};

template <class Code>
__global__ void __launch_bounds__(block_threads)
    build_kernel(const __grid_constant__ tree_arguments tree) {
  constexpr int width = tree_node<Code>::width;
  const index_t threads = index_t{gridDim.x} * block_threads;
  for (int level = 0; level < tree.levels; ++level) {
    Code* const codes =
        in_global_memory(static_cast<Code*>(tree.nodes)) + tree.first_nodes[level] * width;
    const index_t count = (tree.first_nodes[level + 1] - tree.first_nodes[level]) * width;
#pragma unroll 1
    for (index_t first = index_t{blockIdx.x} * block_threads + thread_index(); first < count;
         first += batch * threads) {
      Code entries[batch];
      unrolled<batch>([&](int i) { entries[i] = tree.entry<Code>(level, first + i * threads); });
      unrolled<batch>([&](int i) {
        if (first + i * threads < count) codes[first + i * threads] = entries[i];
      });
    }
  }
}

/// The children of slot s are 2s and 2s + 1. Slot 0 has the last entry, which the tree lacks.
template <class Code>
__device__ void load_top(const tree_arguments& tree, Code* top) {
  const int slots = 1 << tree.top_depth;
#pragma unroll 4
  for (int slot = thread_index(); slot < slots; slot += block_threads) {
    const int depth = bit_width(static_cast<std::uint32_t>(slot));
    const int number =
        slot == 0 ? slots : (2 * slot + 1 - (1 << depth)) << (tree.top_depth - depth);
    top[slot] = tree.entry<Code>(tree.levels, number - 1);
  }
  __syncthreads();
}

/// How many keys have codes below each of `bounds`.
template <class Code>
__device__ std::array<index_t, batch> count_below(const tree_arguments& tree, const Code* top,
                                                  const std::array<Code, batch>& bounds) {
  std::uint32_t slots[batch];
  unrolled<batch>([&](int i) { slots[i] = 1; });
#pragma unroll 2
  for (int depth = 0; depth < tree.top_depth; ++depth) {
    unrolled<batch>([&](int i) { slots[i] = 2 * slots[i] + (top[slots[i]] < bounds[i] ? 1 : 0); });
  }
  const std::uint32_t leaves = 1U << tree.top_depth;
  std::array<index_t, batch> counts;
  unrolled<batch>([&](int i) {
    const bool passes_all = slots[i] == 2 * leaves - 1 && top[0] < bounds[i];
    counts[i] = slots[i] - leaves + (passes_all ? 1 : 0);
  });

  using node = tree_node<Code>;
#pragma unroll 1
  for (int level = tree.levels - 1; level >= 0; --level) {
    const node* const nodes =
        in_global_memory(static_cast<const node*>(tree.nodes)) + tree.first_nodes[level];
    node loaded[batch];
    unrolled<batch>([&](int i) { loaded[i] = nodes[counts[i]]; });
    unrolled<batch>([&](int i) {
      // The level above has ruled out the last. So even an unsorted table leads to a node.
      int below = 0;
      unrolled<node::width - 1>([&](int j) { below += loaded[i].codes[j] < bounds[i] ? 1 : 0; });
      counts[i] = counts[i] * node::width + below;
    });
  }
  return counts;
}

template <class Code>
__global__ void __launch_bounds__(block_threads, blocks_at_once(2, block_threads))
    tree_search_kernel(const __grid_constant__ tree_arguments tree) {
  follow_earlier_kernel();
  Code* const top = &in_shared_memory<Code>();
  load_top(tree, top);
  const search_job& job = tree.job;
  const int step = tree.grid.step();
  tree.grid.for_each_batch(job.shape.length, batch, [&](index_t lane, index_t first, int present) {
    std::array<Code, batch> bounds;
    with_unsigned_in<Code>(job.parts.size, [&]<class Key>(Key) {
      const strided_ptr<Key> values = job.shape.walk<Key>(job.values, lane) + first;
      const key_order<Key> order = job.parts.order.as<Key>();
      unrolled<batch>(
          [&](int i) { bounds[i] = order.canonical(values[min(i, present - 1) * step]); });
    });
    if (job.passes_ties) unrolled<batch>([&](int i) { ++bounds[i]; });
    const std::array<index_t, batch> counts = count_below(tree, top, bounds);
    const single_lane indices = lane_of(job.shape, job.indices, lane, job.index_size);
    unrolled<batch>([&](int i) {
      const bool has_wrapped = job.passes_ties && bounds[i] == 0;
      const index_t count = has_wrapped ? job.table_length : min(counts[i], job.table_length);
      if (i < present) indices.put(first + i * step, count);
    });
  });
}

/// The kernels for one width of code.
struct code_kernels {
  template <class Code>
  code_kernels(const kernel_loader& loader, Code /*zero*/)
      : code_size(sizeof(Code)),
        build(loader.load(sized_kernel<tree_arguments>{build_kernel<Code>})),
        search(loader.load(sized_kernel<tree_arguments>{tree_search_kernel<Code>, top_bytes})) {}

  int code_size;
  sized_kernel<tree_arguments> build;
  sized_kernel<tree_arguments> search;
};

class tree_search final : public runner<search_job> {
 public:
  explicit tree_search(const kernel_loader& loader)
      : loader_(loader), narrow_(loader, std::uint32_t{}), wide_(loader, std::uint64_t{}) {}

  index_t scratch_bytes(const search_job& job) const override {
    const tree_arguments tree = plan(job);
    return tree.first_nodes[tree.levels] * sector_bytes;
  }

  void run(const search_job& job, address scratch, const destination& on) const override {
    const code_kernels& kernels = kernels_for(job);
    tree_arguments tree = plan(job);
    tree.nodes = scratch.pointer();
    kernel_chain chain{loader_, on.stream};
    if (tree.levels > 0) {
      chain.launch(kernels.build, divide_up(job.table_length, block_threads), tree);
    }
    // The shared memory that a small top leaves is the L1 cache's.
    chain.launch(kernels.search, tree.grid.tasks(job.shape.length, batch), tree,
                 (kernels.code_size << tree.top_depth) - top_bytes);
  }

 private:
  const code_kernels& kernels_for(const search_job& job) const {
    return job.parts.size == 8 ? wide_ : narrow_;
  }

  tree_arguments plan(const search_job& job) const {
    const int code_size = kernels_for(job).code_size;
    tree_arguments tree{job, {job.shape, job.indices, job.shape.length}};
    index_t entries = job.table_length;
    for (; entries > top_bytes / code_size; ++tree.levels) {
      entries /= sector_bytes / code_size;
      tree.first_nodes[tree.levels + 1] = tree.first_nodes[tree.levels] + entries + 1;
    }
    tree.top_depth = bits_for(entries);
    return tree;
  }

  kernel_loader loader_;
  code_kernels narrow_;
  code_kernels wide_;
};

}  // namespace

loaded<search_job> load_tree_search(const kernel_loader& loader) {
  return std::make_unique<tree_search>(loader);
}

}  // namespace stridewise::detail::cuda
