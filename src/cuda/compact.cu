// Each warp takes a chunk of the lane. The first kernel marks the picked positions in a bitmap and
// counts them. The second adds up the counts before its chunk, lists the picked positions in shared
// memory, and reads only the elements that it moves. So no block waits for another.

#include "core/jobs/compact.hpp"
#include "core/layout/scratch_layout.hpp"
#include "cuda/block/thread.cuh"
#include "cuda/compact/emit.cuh"
#include "cuda/compact/mark.cuh"
#include "cuda/kernel_loader.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/cursor.cuh"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

/// Each block adds up the counts of all earlier ones.
constexpr index_t most_blocks = 1024;

struct compact_arguments {
  compact_job job;
  index_t chunk_length;  ///< In whole groups.
  warp_mask* bitmap;
  std::uint32_t* warp_counts;
  std::uint64_t* block_counts;

  __device__ index_t chunk() const { return index_t{blockIdx.x} * block_warps + warp_index(); }

  /// Calls `f(first, word)` for each group of this warp's chunk.
  template <class Function>
  __device__ void for_each_group(Function f) const {
    const index_t start = chunk() * chunk_length;
    const index_t end = min(start + chunk_length, job.keys.length);
#pragma unroll 1
    for (index_t first = start; first < end; first += group_length) {
      f(first, in_global_memory(bitmap)[first / warp_threads + index_in_warp()]);
    }
  }
};

__global__ void __launch_bounds__(block_threads, blocks_per_processor)
    mark_kernel(const __grid_constant__ compact_arguments given) {
  __shared__ unsigned long long block_count;
  if (thread_index() == 0) block_count = 0;
  __syncthreads();
  std::uint32_t count = 0;
  given.for_each_group([&](index_t first, warp_mask& word) {
    const warp_mask marks = mark_group(given.job, first);
    word = marks;
    count += count_ones(marks);
  });
  count = warp_sum(count);
  if (index_in_warp() == 0) {
    given.warp_counts[given.chunk()] = count;
    atomicAdd(&block_count, count);
  }
  __syncthreads();
  if (thread_index() == 0) given.block_counts[blockIdx.x] = block_count;
}

/// How many positions are picked before this warp's chunk.
__device__ index_t picked_before(const compact_arguments& given) {
  __shared__ std::uint64_t sums[block_warps];
  const auto sum_in_warp = [](std::uint64_t own) {
    return from_thread(warp_running_sum(own), warp_threads - 1);
  };
  std::uint64_t own = 0;
  for (unsigned block = thread_index(); block < blockIdx.x; block += block_threads) {
    own += given.block_counts[block];
  }
  own = sum_in_warp(own);
  if (index_in_warp() == 0) sums[warp_index()] = own;
  const int other = index_in_warp();
  own = other < warp_index() ? given.warp_counts[blockIdx.x * block_warps + other] : 0;
  __syncthreads();
  return static_cast<index_t>(sum_in_warp(own + (other < block_warps ? sums[other] : 0)));
}

template <class Word>
__global__ void __launch_bounds__(block_threads, blocks_per_processor)
    emit_kernel(const __grid_constant__ compact_arguments given) {
  __shared__ picked_list lists[block_warps];
  picked_list& list = lists[warp_index()];
  follow_earlier_kernel();
  const compact_job& job = given.job;
  index_t picked = picked_before(given);
  given.for_each_group([&](index_t first, warp_mask marks) {
    const std::uint32_t own = count_ones(marks);
    const std::uint32_t through = warp_running_sum(own);
    const auto count = static_cast<int>(from_thread(through, warp_threads - 1));
    list.add(marks, static_cast<int>(through - own));
    sync_warp();
    emit_group<Word>(job, first, list, count, picked);
    sync_warp();
    if (job.ranks.present()) {
      write_ranks(job.ranks, first, marks, static_cast<int>(through - own), picked);
    }
    picked += count;
  });
  if (blockIdx.x == gridDim.x - 1 && thread_index() == block_threads - 1) {
    *reinterpret_cast<std::int64_t*>(job.count.pointer()) = picked;
    if (job.picks == compact_job::rule::starts_run && picked < job.positions.length) {
      job.positions.put(picked, job.keys.length);
    }
  }
}

/// How the lane is cut, and where the parts of the scratch start.
struct compact_plan {
  explicit compact_plan(index_t length) {
    const index_t groups = divide_up(length, group_length);
    const index_t groups_each = divide_up(groups, most_blocks * block_warps);
    chunk_length = groups_each * group_length;
    blocks = divide_up(groups, groups_each * block_warps);
    bitmap = scratch.add(groups * warp_threads, sizeof(warp_mask));
    warp_counts = scratch.add(blocks * block_warps, sizeof(std::uint32_t));
    block_counts = scratch.add(blocks, sizeof(std::uint64_t));
  }

  index_t chunk_length;
  index_t blocks;
  scratch_layout scratch;
  index_t bitmap;
  index_t warp_counts;
  index_t block_counts;
};

class compact_runner final : public runner<compact_job> {
 public:
  explicit compact_runner(const kernel_loader& loader)
      : loader_(loader), mark_(loader.load(kernel{mark_kernel})) {
    for (const int size : word_sizes) {
      emits_.push_back(loader.load(
          kernel{with_word(size, []<class Word>(Word) { return emit_kernel<Word>; }), 0, size}));
    }
  }

  index_t scratch_bytes(const compact_job& job) const override {
    return compact_plan{job.keys.length}.scratch.bytes();
  }

  void run(const compact_job& job, address scratch, const destination& on) const override {
    const compact_plan plan{job.keys.length};
    const compact_arguments arguments{
        job, plan.chunk_length, reinterpret_cast<warp_mask*>(scratch.pointer() + plan.bitmap),
        reinterpret_cast<std::uint32_t*>(scratch.pointer() + plan.warp_counts),
        reinterpret_cast<std::uint64_t*>(scratch.pointer() + plan.block_counts)};
    kernel_chain chain{loader_, on.stream};
    chain.launch_all(mark_, plan.blocks, arguments);
    chain.launch_all(smallest_for(emits_, job.to.element_size), plan.blocks, arguments);
  }

 private:
  using kernel = sized_kernel<compact_arguments>;

  kernel_loader loader_;
  kernel mark_;
  sized_kernels<compact_arguments> emits_;
};

}  // namespace

template <>
loaded<compact_job> load<compact_job>(int device) {
  return std::make_unique<compact_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
