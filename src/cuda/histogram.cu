// A block counts in shared memory, and adds its counts to the result at its end. If the bins do not
// all fit there, it keeps only those that a sample shows to be frequent, since atomics on one
// address of global memory take turns. The others go straight to the result. That is quick while
// their counts are in the L2 cache, so a few passes may each take a window of the bins.

#include "core/jobs/histogram.hpp"
#include "core/numbers/conversion.hpp"
#include "cuda/kernel_loader.hpp"
#include "cuda/raise.cuh"
#include "cuda/runner.hpp"

#include <stridewise/pointer/load_ptr.hpp>

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

constexpr int batch = 8;
constexpr int tile_length = batch * block_threads;
constexpr int slot_bits = 13;
constexpr int cache_slots = 1 << slot_bits;
/// Without the cache's tags there is room for twice as many counters.
constexpr int most_shared_bins = 2 * cache_slots;
/// Each pass reads all the indices.
constexpr index_t most_passes = 8;
/// A block's counters and a window's bins are numbered in 32 bits.
constexpr index_t most_in_32_bits = index_t{1} << 31;

struct histogram_arguments {
  histogram_job job;
  index_t first_bin;  ///< Of this pass's window.
  std::uint32_t bins;
  fault_sink faults;

  __device__ void add(std::uint32_t bin, std::uint32_t count) const {
    if (job.counts.element_size == 8) {
      atomicAdd(in_global_memory(&job.counts.at<unsigned long long>(first_bin + bin)), count);
    } else {
      atomicAdd(in_global_memory(&job.counts.at<std::uint32_t>(first_bin + bin)), count);
    }
  }

  /// Calls `f(bin)` for the block's indices before `end` that are in the window. Returns one that
  /// is out of range, or 0.
  template <class Function>
  __device__ index_t for_each_bin(index_t end, Function f) const {
    index_t stray = 0;
#pragma unroll 1
    for (index_t first = index_t{blockIdx.x} * tile_length + thread_index(); first < end;
         first += index_t{gridDim.x} * tile_length) {
      index_t indices[batch];
      job.bins.with_index_type([&]<class Index>(Index) {
        unrolled<batch>([&](int i) {
          const Index* own = &job.indices.at<Index>(min(first + i * block_threads, end - 1));
          indices[i] = widen<index_t>(Index{*load_ptr<Index, load_hint::streaming>{own}});
        });
      });
      unrolled<batch>([&](int i) {
        if (first + i * block_threads >= end) return;
        if (const auto bin = static_cast<std::uint64_t>(indices[i]) - first_bin; bin < bins) {
          f(static_cast<std::uint32_t>(bin));
        } else if (job.bins.position(indices[i]) < 0) {
          stray = indices[i];
        }
      });
    }
    return stray;
  }
};

__global__ void __launch_bounds__(block_threads)
    few_bins_kernel(const __grid_constant__ histogram_arguments pass) {
  std::uint32_t* const counts = &in_shared_memory<std::uint32_t>();
  by_block(pass.bins, [&](std::uint32_t bin) { counts[bin] = 0; });
  __syncthreads();
  const index_t stray = pass.for_each_bin(pass.job.indices.length,
                                          [&](std::uint32_t bin) { atomicAdd(&counts[bin], 1); });
  __syncthreads();
  by_block(pass.bins, [&](std::uint32_t bin) {
    if (counts[bin] != 0) pass.add(bin, counts[bin]);
  });
  raise_stray_index(pass.faults, pass.job.bins, stray);
}

/// A direct-mapped cache of counters.
struct frequent_bins {
  static constexpr std::uint32_t none = ~0U;

  __device__ static int slot_of(std::uint32_t bin) {
    return static_cast<int>(bin * 0x9e3779b9U >> (32 - slot_bits));
  }

  std::uint32_t tags[cache_slots];
  std::uint32_t counts[cache_slots];
};

/// A bin gets its slot if it is the next in the sample to come there after itself.
__device__ void choose_bins(const histogram_arguments& pass, frequent_bins& cache) {
  by_block(cache_slots, [&](int slot) { cache.tags[slot] = cache.counts[slot] = cache.none; });
  __syncthreads();
  const index_t two_tiles_each = index_t{gridDim.x} * 2 * tile_length;
  pass.for_each_bin(min(two_tiles_each, pass.job.indices.length), [&](std::uint32_t bin) {
    const int slot = cache.slot_of(bin);
    if (atomicExch(&cache.counts[slot], bin) == bin) atomicExch(&cache.tags[slot], bin);
  });
  __syncthreads();
  by_block(cache_slots, [&](int slot) { cache.counts[slot] = 0; });
  __syncthreads();
}

__global__ void __launch_bounds__(block_threads)
    many_bins_kernel(const __grid_constant__ histogram_arguments pass) {
  auto& cache = in_shared_memory<frequent_bins>();
  choose_bins(pass, cache);
  const index_t stray = pass.for_each_bin(pass.job.indices.length, [&](std::uint32_t bin) {
    if (const int slot = cache.slot_of(bin); cache.tags[slot] == bin) {
      atomicAdd(&cache.counts[slot], 1);
    } else {
      pass.add(bin, 1);
    }
  });
  __syncthreads();
  by_block(cache_slots, [&](int slot) {
    if (cache.counts[slot] != 0) pass.add(cache.tags[slot], cache.counts[slot]);
  });
  raise_stray_index(pass.faults, pass.job.bins, stray);
}

class histogram_runner final : public runner<histogram_job> {
 public:
  explicit histogram_runner(const kernel_loader& loader)
      : few_bins_(loader.load(kernel{few_bins_kernel, sizeof(frequent_bins)})),
        many_bins_(loader.load(kernel{many_bins_kernel, sizeof(frequent_bins)})),
        window_bytes_(attribute(cudaDevAttrL2CacheSize, loader.device) / 2) {}

  void run(const histogram_job& job, address /*scratch*/, const destination& on) const override {
    const index_t length = job.indices.length;
    const index_t bins = job.bins.extent;
    const kernel& chosen = bins <= most_shared_bins ? few_bins_ : many_bins_;
    const index_t blocks =
        std::max(std::min<index_t>(divide_up(length, tile_length), chosen.resident_blocks),
                 divide_up(length, most_in_32_bits));
    const index_t window = std::min(divide_up(bins, passes_for(job)), most_in_32_bits);
    for (index_t first = 0; first < bins; first += window) {
      const histogram_arguments pass{job, first,
                                     static_cast<std::uint32_t>(std::min(window, bins - first)),
                                     on.faults_of(job.call)};
      launch_kernel(chosen.function, blocks, block_threads, chosen.shared_bytes, on.stream, pass);
    }
  }

 private:
  using kernel = sized_kernel<histogram_arguments>;

  /// The cache gains nothing unless each of its lines is hit several times.
  index_t passes_for(const histogram_job& job) const {
    const index_t passes = divide_up(job.bins.extent * job.counts.element_size, window_bytes_);
    return passes <= most_passes && job.indices.length >= job.bins.extent ? passes : 1;
  }

  kernel few_bins_;
  kernel many_bins_;
  index_t window_bytes_;
};

}  // namespace

template <>
loaded<histogram_job> load<histogram_job>(int device) {
  return std::make_unique<histogram_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
