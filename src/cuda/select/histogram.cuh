#pragma once

#include "cuda/block/key_range.cuh"
#include "cuda/select/tuning.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {

/// Equal spans of codes, from `low` on.
template <class Code>
struct code_spans {
  /// No span is narrower than the gap between the codes of narrow keys.
  __device__ code_spans(Code first, Code last, int bin_bits, int unused_bits)
      : low(first),
        high(last),
        shift(max(bit_width(static_cast<Code>(last - first)) - bin_bits, unused_bits)) {}

  __device__ std::uint32_t bin_of(Code code) const {
    return static_cast<std::uint32_t>((code - low) >> shift);
  }

  /// The codes that a bin can hold. The outermost bins also take all that is `seen` beyond them.
  __device__ bounds<Code> codes_of(std::uint32_t bin, bounds<Code> seen, int unused_bits) const {
    const Code first = low + (Code{bin} << shift);
    const Code last = first + (Code{1} << shift) - (Code{1} << unused_bits);
    return {bin == 0 ? seen.lowest : seen.clamp(first),
            bin == bin_of(high) ? seen.highest : seen.clamp(last)};
  }

  Code low;
  Code high;
  int shift;
};

/// The bin that holds some rank.
template <class Count>
struct bin_of_rank {
  std::uint32_t bin;
  Count count;
  Count rank;  ///< Within the bin.
};

/// Finds ranks in a histogram of `histogram_bins` counts. It lies in shared memory.
template <class Count>
class histogram_search {
 public:
  /// For the whole block. A barrier must follow.
  template <class Counts>
  __device__ void add_up(Counts count_of) {
    if (thread_index() >= select_threads) return;
    Count total = 0;
    // Threads start at different bins, and so in different banks.
    unrolled<bins_in_row>([&](int j) {
      total += count_of(thread_index() * bins_in_row + (j + thread_index() / 2) % bins_in_row);
    });
    rows_[thread_index()] = total;
  }

  /// For a whole warp. The bin is counted from `first`, where a part of so many `bins` begins.
  template <class Counts>
  __device__ bin_of_rank<Count> find(Counts count_of, int first, int bins, Count rank) const {
    const auto row =
        search([&](int i) { return rows_[first / bins_in_row + i]; }, bins / bins_in_row, rank);
    const std::uint32_t row_start = row.bin * bins_in_row;
    auto found =
        search([&](int i) { return count_of(first + row_start + i); }, bins_in_row, row.rank);
    found.bin += row_start;
    return found;
  }

 private:
  static constexpr int bins_in_row = histogram_bins / select_threads;

  /// Each round gives every thread an equal part of what is left. `size` is a power of two.
  template <class Counts>
  __device__ static bin_of_rank<Count> search(Counts count_of, int size, Count rank) {
    bin_of_rank<Count> found{0, 0, rank};
    do {
      const int part = max(size / warp_threads, 1);
      Count own = 0;
      for (int i = index_in_warp() * part; i < min((index_in_warp() + 1) * part, size); ++i) {
        own += count_of(found.bin + i);
      }
      const Count through = warp_running_sum(own);
      const int holder = trailing_zeros(warp_ballot(found.rank < through) | 1U << 31);
      found = {min(holder * part, size - 1) + found.bin, from_thread(own, holder),
               found.rank - from_thread(through - own, holder)};
      size = part;
    } while (size > 1);
    return found;
  }

  Count rows_[select_threads];
};

}  // namespace stridewise::detail::cuda
