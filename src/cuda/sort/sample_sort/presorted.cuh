#pragma once

#include "cuda/sort/sample_sort/round.cuh"

#include <cstdint>

// A single lane that is in order already, or strictly against it, is only copied.

namespace stridewise::detail::cuda {

/// This block, the `number`th of `round.trend_count`, compares its share of the keys with their
/// neighbours. It stops once it has seen both a descent and none, which for most input is at once.
template <class Code>
__device__ void find_trend(const sort_round& round, int number) {
  constexpr int rows = 8;
  constexpr int pairs_per_row = warp_threads - 1;
  constexpr index_t per_warp = rows * pairs_per_row;
  const auto keys = round.buffers[input_buffer].keys_at(round.buffers[input_buffer].first);
  const index_t last = round.length - 1;
  bool has_descent = false;
  bool has_non_descent = false;
  for (index_t first = (number * block_warps + warp_index()) * per_warp;
       first < last && !(has_descent && has_non_descent);
       first += round.trend_count * block_warps * per_warp) {
    // The last warp's keys overlap those before, so that all of them exist.
    const auto own = keys + (min(first, last - per_warp) + index_in_warp());
    Code codes[rows];
    with_unsigned_in<Code>(round.codec.key_size, [&]<class Key>(Key) {
      unrolled<rows>([&](int row) { codes[row] = as<const Key>(own)[row * pairs_per_row]; });
    });
    if (!round.codec.keys_are_codes) {
      for (Code& code : codes) code = round.codec.code_of(code);
    }
    for (const Code code : codes) {
      const bool descends = from_earlier(code, 1) > code;
      has_descent |= descends;
      has_non_descent |= !descends && index_in_warp() > 0;
    }
    has_descent = warp_any(has_descent);
    has_non_descent = warp_any(has_non_descent);
  }
  const key_trend seen{__syncthreads_or(has_descent) != 0, __syncthreads_or(has_non_descent) != 0};
  if (thread_index() == 0) round.trends[number] = seen;
}

enum class lane_order : std::uint8_t { mixed, sorted, reversed };

/// This thread's share of what those blocks found.
__device__ inline key_trend load_trend(const sort_round& round) {
  return thread_index() < round.trend_count ? round.trends[thread_index()] : key_trend{};
}

/// Puts the shares together. Has a barrier, if there are any.
__device__ inline lane_order order_of_lane(const sort_round& round, key_trend own) {
  if (round.trend_count == 0) return lane_order::mixed;
  if (__syncthreads_or(own.has_descent) == 0) return lane_order::sorted;
  return __syncthreads_or(own.has_non_descent) == 0 ? lane_order::reversed : lane_order::mixed;
}

}  // namespace stridewise::detail::cuda
