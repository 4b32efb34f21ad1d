#pragma once

#include "cuda/sort/sample_sort/gather.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// By chance a bucket can be too long for a block. Each part of it is then sorted by a block of its
/// own, which calls this to count, for each of its records, how many in the other parts come before
/// it. The counts are left in the `sorter`'s spare counters. Ends with a barrier.
template <class Code, int Items, class Sorter>
__device__ void rank_among_parts(const sort_round& round, const block_task& part,
                                 record_gather<Items>& gather, Sorter& sorter,
                                 prefix_sum<>& add_up) {
  constexpr int part_size = part_size_for(Sorter::capacity);
  constexpr int batch = 6;
  std::uint32_t* const counts = sorter.spare_counters();
  by_block(part_size, [&](int i) { counts[i] = 0; });
  __syncthreads();

  for (index_t first = 0; first < part.whole_size; first += part_size) {
    if (first == part.from.skipped) continue;
    const auto comes_first = [&, wins_ties = part.from.skipped < first](int own, Code other) {
      const Code sorted = sorter.sorted(own);
      return sorted < other || (wins_ties && sorted == other);
    };
    const auto size = static_cast<int>(min(part.whole_size - first, index_t{part_size}));
    gather.find(first, size);
    gather.template for_each_few_keys<Code, batch>(size, [&](Code(&others)[batch], int count) {
      make_codes(round, part.from, others);
      int places[batch]{};
#pragma unroll 1
      for (int step = part_size / 2; step > 0; step /= 2) {
        unrolled<batch>([&](int i) {
          if (comes_first(min(places[i] + step, part.size) - 1, others[i])) places[i] += step;
        });
      }
      unrolled<batch>([&](int i) {
        if (i < count && !comes_first(part.size - 1, others[i])) atomicAdd(&counts[places[i]], 1);
      });
    });
    __syncthreads();
  }

  constexpr int per_thread = part_size / block_threads;
  std::uint32_t* const own = counts + thread_index() * per_thread;
  std::uint32_t sum = 0;
  unrolled<per_thread>([&](int j) { sum += own[j]; });
  sum = add_up(sum).before;
  unrolled<per_thread>([&](int j) { own[j] = sum += own[j]; });
  __syncthreads();
}

}  // namespace stridewise::detail::cuda
