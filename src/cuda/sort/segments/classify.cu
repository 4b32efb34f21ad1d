// Checks the offsets and lists the segments by their length, with a thread for each.

#include "cuda/sort/segments/state.hpp"

#include "cuda/block/thread.cuh"
#include "cuda/runtime.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

template <class Entry>
__device__ void put(const bounded_list<Entry>& list, std::uint64_t index, const Entry& entry) {
  if (index < static_cast<std::uint64_t>(list.capacity)) list.entries[index] = entry;
}

__device__ void list_long_segment(const segment_state& state, index_t begin, index_t size) {
  const int rounds = state.limits.rounds_for(size);
  unsigned long long& listed = state.counters->rounds[state.rounds - rounds].segments_and_tasks;
  const record_source from{.first = state.input.after(state.input.first, begin),
                           .may_tie = state.may_tie};
  if (rounds == 0) {
    return put(state.buckets, atomicAdd(&listed, 1),
               {.from = from,
                .target = state.output.after(state.output.first, begin),
                .begin = begin,
                .size = static_cast<int>(size)});
  }
  const auto before = atomicAdd(&listed, 1ULL << 32 | divide_up(size, state.limits.tile_size));
  put(state.long_segments[state.rounds - rounds], before >> 32,
      {.from = from,
       .begin = begin,
       .size = size,
       .first_tile = static_cast<std::uint32_t>(before)});
}

/// The block takes its room in each list with one atomic.
__device__ void list_short_segments(const segment_state& state, index_t begin, int size) {
  __shared__ std::uint32_t counts[length_classes];
  __shared__ unsigned long long firsts[length_classes];
  const int own = thread_index();
  if (own < length_classes) counts[own] = 0;
  __syncthreads();
  const int kind = max(bit_width(size - 1U) - thread_bits, 0);
  const std::uint32_t rank = size > 0 ? atomicAdd(&counts[kind], 1) : 0;
  __syncthreads();
  if (own < length_classes && counts[own] > 0) {
    firsts[own] = atomicAdd(&state.counters->listed[own], counts[own]);
  }
  __syncthreads();
  if (size == 0) return;
  put(state.short_lists[kind], firsts[kind] + rank,
      {static_cast<std::uint64_t>(size), static_cast<std::uint64_t>(begin)});
}

__global__ void __launch_bounds__(segment_threads)
    list_kernel(const __grid_constant__ segment_state state) {
  const index_t count = state.offsets.count + 1;
  const index_t step = index_t{gridDim.x} * segment_threads;
  for (index_t first = index_t{blockIdx.x} * segment_threads; first < count; first += step) {
    const index_t position = first + threadIdx.x;
    const index_range own = range_up_to(state.offsets, position);
    const bool fits = own.fits(state.length);
    if (!fits) atomicMax(&state.counters->from_bad_offset, count - position);
    const index_t size = fits && position > 0 ? own.end - own.begin : 0;
    if (size > state.longest_short_segment) list_long_segment(state, own.begin, size);
    const bool is_short = longest_tiny_segment < size && size <= state.longest_short_segment;
    if (__syncthreads_or(is_short) != 0) {
      list_short_segments(state, own.begin, is_short ? static_cast<int>(size) : 0);
    }
  }
}

}  // namespace

void load_listing_kernel() { load_kernel(list_kernel, 0); }

void list_segments(const segment_state& state, int processors, cudaStream_t stream) {
  check(cudaMemsetAsync(state.counters, 0, sizeof(segment_counters), stream), "starting a sort");
  launch_kernel(list_kernel, segment_blocks_for(state.offsets.count + 1, processors),
                segment_threads, 0, stream, state);
}

}  // namespace stridewise::detail::cuda
