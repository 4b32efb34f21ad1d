#pragma once

#include "cuda/block/bin_counts.cuh"
#include "cuda/block/windows.cuh"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {

/// Sorts a block's unsigned integers in shared memory. A counting sort leaves each within its bin,
/// a few places from home, and sorting networks finish the work. A merge sort mends crowded bins.
template <class Item, int Items>
class block_bin_sort {
  using bins_type = counting_bins<std::min(bins_for_window(Items), 12)>;

 public:
  static constexpr int capacity = window_sort<Item, Items>::capacity;

  /// Call it with a barrier before the sort.
  __device__ void prepare() { bins_.clear(); }

  /// Ends with a barrier.
  __device__ void sort(Item (&items)[Items], int size, bounds<Item> range) {
    const striped_items<Items> striped{size};
    auto spans = bins_type::spans_over(range);
    // If each value can have bins to itself, the counting sort is the whole sort. Threads take
    // different ones of those, since atomics on one bin would take turns.
    const bool is_exact = range.highest - range.lowest < exact_bins;
    std::uint32_t own_bin = 0;
    if (is_exact) {
      spans.scale = exact_bins;
      own_bin = index_in_warp() & ((exact_bins >> (8 * sizeof(Item) - spans.shift)) - 1);
    }
    const auto span_of = [&](int j) { return spans.step(items[j]) + own_bin; };
    const auto item_of = [&](int j) { return items[j]; };
    striped.count(bins_.counters, span_of);
    windows_.pad(size);
    const bounds<std::uint32_t> counts = bins_.turn_counts_into_cursors();
    if (__syncthreads_or(!is_exact && bins_type::are_dense(counts, Items)) == 0) {
      striped.scatter(bins_.counters, span_of, item_of, windows_.items());
    } else {
      const auto quantile_of = [&](int j) {
        return high_product(bins_.quantile(spans.fraction(items[j]), spans.scale),
                            std::uint32_t{bins_type::count});
      };
      bins_.turn_cursors_into_cells(size);
      striped.count(bins_.counters, quantile_of);
      bins_.turn_counts_into_cursors();
      __syncthreads();
      striped.scatter(bins_.counters, quantile_of, item_of, windows_.items());
    }
    __syncthreads();
    if (is_exact) return;
    windows_.sort_windows(size, items);
    windows_.finish_by_merging(size, items);
  }

  /// The `i`th after the sort.
  __device__ Item sorted(int i) { return windows_.items()[i]; }

  /// After a sort of at most half the capacity, room for as many counters.
  __device__ std::uint32_t* spare_counters() { return bins_.counters.of; }

 private:
  static constexpr std::uint32_t exact_bins = power_at_most(bins_type::count);

  window_sort<Item, Items> windows_;
  bins_type bins_;
};

}  // namespace stridewise::detail::cuda
