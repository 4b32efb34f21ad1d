#pragma once

#include "cuda/block/prefix_sum.cuh"
#include "cuda/block/striped_items.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// Finds where a block's items go if they are grouped by a digit of up to 8 bits, and keep
/// their order otherwise. Each warp counts its own, by matching the digits of its threads, so there
/// are no atomics and ties cost nothing.
class match_rank {
 public:
  /// Turns each digit into its item's place. Items that do not exist get places beyond the others.
  /// It has barriers, and one more must pass before the next call.
  /// The digits have at least `LeastBits`; the fewer, the quicker.
  template <int LeastBits, int Items>
  __device__ void run(const striped_items<Items>& striped, std::uint32_t (&digits)[Items],
                      int bits) {
    clear_own_counts();
    if (!striped.full()) {
      unrolled<Items>([&](int j) { digits[j] = striped.has(j) ? digits[j] : (1U << bits) - 1; });
    }
    // The vote shows the compiler that the warp stays together, or it would add code for the other
    // case.
    if (warp_any(!striped.idle())) {
      if (LeastBits > 6 || bits > 6) {
        rank_in_warp<8>(digits);
      } else if (bits > 4) {
        rank_in_warp<6>(digits);
      } else {
        rank_in_warp<4>(digits);
      }
    }
    __syncthreads();
    turn_counts_into_starts(bits);
    __syncthreads();
    if (striped.idle()) return;
    const std::uint16_t* starts = counts_[warp_index()];
    unrolled<Items>([&](int j) { digits[j] = starts[digits[j] & 0xffff] + (digits[j] >> 16); });
  }

  /// The place of the first item with a digit.
  __device__ int start_of(int digit) const { return counts_[0][digit]; }

 private:
  static constexpr int most_digits = 256;

  __device__ void clear_own_counts() {
    static_assert(sizeof(counts_[0]) == warp_threads * sizeof(uint4));
    reinterpret_cast<uint4*>(counts_[warp_index()])[index_in_warp()] = {};
  }

  /// Puts above each digit how many of the warp's items have had it before.
  template <int Bits, int Items>
  __device__ void rank_in_warp(std::uint32_t (&digits)[Items]) {
    std::uint16_t* counts = counts_[warp_index()];
    const warp_mask earlier = (warp_mask{1} << index_in_warp()) - 1;
    const warp_mask later = ~warp_mask{1} << index_in_warp();
    unrolled<Items>([&](int j) {
      const warp_mask peers = peers_of<Bits>(digits[j]);
      sync_warp();
      const std::uint32_t rank = counts[digits[j]] + count_ones(peers & earlier);
      sync_warp();
      if ((peers & later) == 0) counts[digits[j]] = static_cast<std::uint16_t>(rank + 1);
      digits[j] = opaque(digits[j] + (rank << 16));
    });
  }

  /// A thread takes two digits, whose counts share a word.
  __device__ void turn_counts_into_starts(int bits) {
    const auto pair = [&](int warp) -> std::uint32_t& {
      return reinterpret_cast<std::uint32_t*>(counts_[warp])[thread_index()];
    };
    const bool has_pair = 2 * thread_index() < 1 << bits;
    std::uint32_t totals = 0;
    if (has_pair) unrolled<block_warps>([&](int warp) { totals += pair(warp); });
    const std::uint32_t before = sum_((totals & 0xffff) + (totals >> 16)).before;
    if (!has_pair) return;
    std::uint32_t starts = before * 0x10001 + (totals << 16);
    unrolled<block_warps>([&](int warp) {
      const std::uint32_t counts = pair(warp);
      pair(warp) = starts;
      starts += counts;
    });
  }

  alignas(uint4) std::uint16_t counts_[block_warps][most_digits];
  prefix_sum<> sum_;
};

}  // namespace stridewise::detail::cuda
