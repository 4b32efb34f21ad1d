#pragma once

#include "cuda/sort/block.cuh"
#include "cuda/sort/state.hpp"

#include <cuda/atomic>

#include <cstdint>

namespace stridewise::detail::cuda {

/// How the tiles of a pass tell the later ones their counts for one bucket. A word holds the
/// pass's parity, which tells it from what the last pass left; whether it sums all tiles up to its
/// own; and 30 bits of count.
class count_chain {
 public:
  /// What every word holds before the first pass.
  static constexpr std::uint32_t blank = ~0U;

  __device__ count_chain(per_bucket<std::uint32_t>* tiles, int bucket, std::uint32_t pass)
      : words_(&tiles->of[bucket]), parity_(pass << 31) {}

  __device__ void publish_own(int tile, std::uint32_t count) const { store(tile, count); }

  /// Waits until it can add up the tiles before `tile`, and passes the sum on.
  template <int Batch>
  __device__ std::uint32_t sum_before(int tile, std::uint32_t own) const {
    std::uint32_t before = 0;
    int left = tile;
    while (left > 0) {
      std::uint32_t seen[Batch];
      unrolled<Batch>(
          [&](int j) { seen[j] = word(max(left - 1 - j, 0)).load(::cuda::memory_order_relaxed); });
      bool goes_on = true;
      unrolled<Batch>([&](int j) {
        const std::uint32_t found = seen[j] ^ parity_;
        goes_on = goes_on && left > 0 && found >> 31 == 0;
        if (!goes_on) return;
        before += found % summed;
        left = found >= summed ? 0 : left - 1;
      });
    }
    store(tile, (before + own) % summed | summed);
    return before;
  }

 private:
  /// Only the last tile's sum can reach this, and nobody reads that.
  static constexpr std::uint32_t summed = 1U << 30;
  static_assert(longest_single_lane <= summed);

  using atomic_word = ::cuda::atomic_ref<std::uint32_t, ::cuda::thread_scope_device>;

  __device__ atomic_word word(int tile) const { return atomic_word{words_[tile * max_fan_out]}; }
  __device__ void store(int tile, std::uint32_t value) const {
    word(tile).store(value | parity_, ::cuda::memory_order_relaxed);
  }

  std::uint32_t* words_;
  std::uint32_t parity_;
};

}  // namespace stridewise::detail::cuda
