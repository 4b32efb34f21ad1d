#pragma once

#include "cuda/block/bin_counts.cuh"
#include "cuda/block/match_rank.cuh"
#include "cuda/block/windows.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// Finds the stable order of a block's codes in shared memory.
///
/// A code is kept as a *fraction*: its distance from the lowest, moved to the top of its word. The
/// quick way sorts 32-bit *tags*, each the leading bits of a fraction above its position, as
/// `block_bin_sort` does. Where tags tie in those bits, the whole fractions then decide. If the
/// codes crowd some bins, an LSD radix sort takes over, whose time does not depend on them.
template <class Code, int Items>
class block_stable_sort {
  using bins_type = counting_bins<bins_for_window(Items)>;
  using windows_type = window_sort<std::uint32_t, Items>;

 public:
  static constexpr int capacity = windows_type::capacity;

  /// Call it with a barrier before the sort.
  __device__ void prepare() { bins_.clear(); }

  /// Ends with a barrier.
  __device__ void sort(const Code (&codes)[Items], int size, bounds<Code> range) {
    const striped_items<Items> striped{size};
    const int shift = leading_zeros((range.highest - range.lowest) | 1);
    if (thread_index() == 0) {
      lowest_ = range.lowest;
      shift_ = shift;
    }
    std::uint32_t highs[Items];
    std::uint32_t lows[Items];
    unrolled<Items>([&](int j) {
      const Code fraction = (codes[j] - range.lowest) << shift;
      highs[j] = high_half(fraction);
      lows[j] = static_cast<std::uint32_t>(fraction);
    });
    if (!striped.idle()) unrolled<Items>([&](int j) { highs_[striped.position(j)] = highs[j]; });

    const int bits = 8 * sizeof(Code) - shift;
    const tag_format format{size, bits, high_half((range.highest - range.lowest) << shift)};
    // One pass of the radix sort is as quick as the tags.
    const bool has_tags = bits > digit_bits && sort_tags(highs, size, format);
    if (has_tags) take_order_from_tags(size, format);
    if constexpr (is_wide) {
      __syncthreads();
      if (!striped.idle()) unrolled<Items>([&](int j) { lows_[striped.position(j)] = lows[j]; });
    }
    __syncthreads();
    if (!has_tags) return radix_sort(size, bits);
    if (!format.is_exact) mend_ties();
  }

  /// The `i`th after the sort: its position before, and its code.
  __device__ int source(int i) const { return order_[i]; }
  __device__ Code sorted(int i) const { return lowest_ + (fraction_at(source(i)) >> shift_); }

  /// Room for 64 bits of each item, which takes the place of `sorted`.
  template <class Word>
  __device__ Word* room() {
    return reinterpret_cast<Word*>(highs_);
  }

  /// After a sort of at most half the capacity, room for as many counters.
  __device__ std::uint32_t* spare_counters() { return lows_ + slots / 2; }

 private:
  static constexpr bool is_wide = sizeof(Code) == 8;
  static constexpr int slots = block_threads * Items;
  /// Fuller bins would take longer than the radix sort.
  static constexpr std::uint32_t fullest_bin = Items < 9 ? 16 : 32;
  /// Not a multiple of a large power of two, or a warp's few different values would meet in one
  /// bank.
  static constexpr int used_bins = bins_type::count - warp_threads;
  static constexpr int longest_inserted_run = 4;
  static constexpr int digit_bits = 8;

  struct tag_format {
    /// For fractions with so many `bits`, up to the `highest`.
    __device__ tag_format(int size, int bits, std::uint32_t highest) {
      const int position_bits = bit_width(size - 1U | 1);
      is_exact = bits + position_bits <= 32;
      const int free_bits = is_exact ? 32 - bits : position_bits;
      low_mask = (1U << free_bits) - 1;
      spread = is_exact ? static_cast<std::uint32_t>(rough_quotient(low_mask, size) * 0.999F) : 0;
      scale =
          bins_type::spans_over(bounds<std::uint32_t>{0, highest | low_mask | 1U << 31}, used_bins)
              .scale;
    }

    bool is_exact;           ///< Whether a tag holds all of its fraction.
    std::uint32_t low_mask;  ///< Its bits below those of the fraction.
    /// Each position moves a fraction this far towards the next, which parts ties among the bins.
    std::uint32_t spread;
    std::uint32_t scale;  ///< From there to a bin.
  };

  __device__ static std::uint32_t high_half(Code code) {
    return static_cast<std::uint32_t>(code >> (8 * sizeof(Code) - 32));
  }
  __device__ Code fraction_at(int position) const {
    return is_wide ? static_cast<Code>(std::uint64_t{highs_[position]} << 32 | lows_[position])
                   : highs_[position];
  }

  /// False if some bin is too full. Ends with a barrier.
  __device__ bool sort_tags(std::uint32_t (&items)[Items], int size, const tag_format& format) {
    const striped_items<Items> striped{size};
    unrolled<Items>([&](int j) { items[j] += striped.position(j) * format.spread; });
    const auto span_of = [&](int j) { return high_product(items[j], format.scale); };
    striped.count(bins_.counters, span_of);
    windows_.pad(size);
    bounds<std::uint32_t> counts = bins_.turn_counts_into_cursors();
    std::uint32_t scale = format.scale;
    if (__syncthreads_or(counts.highest > fullest_bin / 2) != 0) {
      if (__syncthreads_or(bins_type::are_dense(counts, Items)) != 0) {
        bins_.turn_cursors_into_cells(size);
        for (std::uint32_t& item : items) item = bins_.quantile(opaque(item), format.scale);
        scale = bins_type::count;
        striped.count(bins_.counters, [&](int j) { return high_product(items[j], scale); });
        counts = bins_.turn_counts_into_cursors();
      }
      if (__syncthreads_or(counts.highest > fullest_bin) != 0) return false;
    }
    // Quantiles spread the leading bits better than fractions do, but are never exact.
    const bool reloads = format.is_exact && scale == bins_type::count;
    const auto tag_of = [&](int j) {
      return ((reloads ? highs_[striped.position(j)] : items[j]) & ~format.low_mask) |
             striped.position(j);
    };
    striped.scatter(
        bins_.counters, [&](int j) { return high_product(items[j], scale); }, tag_of,
        windows_.items());
    __syncthreads();
    windows_.sort_windows(size, items);
    windows_.finish_by_windows(size, items);
    return true;
  }

  __device__ void take_order_from_tags(int size, const tag_format& format) {
    const int first = thread_index() * Items;
    const std::uint32_t* const tags = windows_.items() + first;
    std::uint32_t ties = 0;
    if (first < size) {
      std::uint32_t own[Items + 1];
      unrolled<Items + 1>([&](int j) { own[j] = tags[j]; });
      unrolled<Items>(
          [&](int j) { order_[first + j] = static_cast<std::uint16_t>(own[j] & format.low_mask); });
      if (format.is_exact) return;
      unrolled<Items>([&](int j) {
        if ((own[j] ^ own[j + 1]) <= format.low_mask) ties |= 1U << j;
      });
      ties &= (1U << min(size - 1 - first, Items)) - 1;
    }
    mending_.ties[thread_index()] = ties;
    mending_.unsettled[thread_index()] = 0;
  }

  __device__ bool ties_with_next(unsigned i) const {
    return (mending_.ties[i / Items] >> i % Items & 1) != 0;
  }

  /// The first and the last place of the run of tying tags that has place `i`.
  __device__ bounds<int> run_of(int i) const {
    bounds<int> run{i, i};
    while (run.lowest > 0 && ties_with_next(run.lowest - 1)) --run.lowest;
    while (ties_with_next(run.highest)) ++run.highest;
    return run;
  }

  /// Sorts a few neighbours by insertion.
  __device__ void sort_run(bounds<int> run) {
    for (int next = run.lowest + 1; next <= run.highest; ++next) {
      const std::uint16_t moving = order_[next];
      const Code fraction = fraction_at(moving);
      int to = next;
      for (; to > run.lowest && fraction_at(order_[to - 1]) > fraction; --to)
        order_[to] = order_[to - 1];
      order_[to] = moving;
    }
  }

  __device__ bool ascends(bounds<int> run) const {
    bool holds = true;
    Code before = fraction_at(order_[run.lowest]);
#pragma unroll 4
    for (int i = run.lowest + 1; i <= run.highest; ++i) {
      const Code next = fraction_at(order_[i]);
      holds &= before <= next;
      before = next;
    }
    return holds;
  }

  /// Puts each run of tying tags in the order of its fractions. One thread sorts a short run. In a
  /// long one that is out of order, each item counts the others that belong before it. Ends with a
  /// barrier.
  __device__ void mend_ties() {
    const std::uint32_t ties = mending_.ties[thread_index()];
    const std::uint32_t earlier =
        thread_index() > 0 ? mending_.ties[thread_index() - 1] >> (Items - 1) : 0;
    bool found = false;
    for (std::uint32_t starts = ties & ~(ties << 1 | earlier); starts != 0; starts &= starts - 1) {
      const int slot = trailing_zeros(starts);
      const int first = thread_index() * Items + slot;
      bounds<int> run{first, first + trailing_zeros(~(ties >> slot))};
      if (run.highest == (thread_index() + 1) * Items) {
        while (ties_with_next(run.highest)) ++run.highest;
      }
      if (run.highest - run.lowest < longest_inserted_run) {
        sort_run(run);
      } else if (!ascends(run)) {
        for (int i = run.lowest; i <= run.highest; ++i) {
          atomicOr(&mending_.unsettled[i % block_threads], 1U << i / block_threads);
        }
        found = true;
      }
    }
    if (__syncthreads_or(found) == 0) return;

    // It is in local memory. As plain words, nvcc would put other arrays of that type there with
    // it.
    struct alignas(4) move {
      std::uint16_t place;
      std::uint16_t position;
    } moves[Items];
    int count = 0;
    for (std::uint32_t rows = mending_.unsettled[thread_index()]; rows != 0; rows &= rows - 1) {
      const int own = trailing_zeros(rows) * block_threads + thread_index();
      const Code fraction = fraction_at(order_[own]);
      const bounds<int> run = run_of(own);
      int place = run.lowest;
      for (int i = run.lowest; i <= run.highest; ++i) {
        const Code other = fraction_at(order_[i]);
        place += other < fraction || (other == fraction && i < own) ? 1 : 0;
      }
      moves[count++] = {static_cast<std::uint16_t>(place), order_[own]};
    }
    __syncthreads();
#pragma unroll 1
    while (count-- > 0) order_[moves[count].place] = moves[count].position;
    __syncthreads();
  }

  /// Crowded bins often hold few values, which two digits part. If not, it starts again with all.
  __device__ void radix_sort(int size, int bits) {
    const int digits = (bits + digit_bits - 1) / digit_bits;
    for (int leading = digits > 4 ? 2 : digits;; leading = digits) {
      sort_by_digits(size, leading);
      if (leading == digits || is_in_order(size)) return;
    }
  }

  __device__ void sort_by_digits(int size, int leading) {
    const striped_items<Items> striped{size};
    std::uint32_t positions[Items];
    striped.number(0, positions);
#pragma unroll 1
    for (int digit = leading - 1;; --digit) {
      const auto* const bytes =
          reinterpret_cast<const std::uint8_t*>(digit < 4 ? highs_ : lows_) + 3 - digit % 4;
      std::uint32_t places[Items]{};
      if (!striped.idle()) unrolled<Items>([&](int j) { places[j] = bytes[4 * positions[j]]; });
      radix_.ranks.template run<digit_bits>(striped, places, digit_bits);
      if (!striped.idle())
        unrolled<Items>(
            [&](int j) { order_[places[j]] = static_cast<std::uint16_t>(positions[j]); });
      __syncthreads();
      if (digit == 0) return;
      if (!striped.idle())
        unrolled<Items>([&](int j) { positions[j] = order_[striped.position(j)]; });
    }
  }

  /// Has a barrier.
  __device__ bool is_in_order(int size) const {
    const int first = thread_index() * Items;
    return __syncthreads_and(first >= size || ascends({first, min(first + Items, size - 1)})) != 0;
  }

  alignas(8) std::uint32_t highs_[slots];  ///< The fractions' upper 32 bits.
  union {
    windows_type windows_;
    std::uint32_t
        lows_[slots];  ///< Their lower 32, which wait in registers until the tags are done.
  };
  union {
    bins_type bins_;
    std::uint16_t order_[slots];
    struct {
      std::uint16_t order[slots];
      std::uint32_t ties[block_threads];  ///< For each window, the tags that tie with the next.
      std::uint32_t
          unsettled[block_threads];  ///< A bit for each place, a row of the block to a bit.
    } mending_;
    struct {
      std::uint16_t order[slots];
      match_rank ranks;
    } radix_;
  };
  Code lowest_;
  int shift_;
};

}  // namespace stridewise::detail::cuda
