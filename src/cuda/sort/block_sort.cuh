#pragma once

#include "cuda/sort/block.cuh"
#include "cuda/sort/bounds.cuh"
#include "cuda/sort/network.cuh"
#include "cuda/sort/striped_items.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// Sorts up to `(block_threads - 1) * Window` unsigned integers in shared memory.
///
/// A counting sort leaves each item within its bin, a few places from home. Each thread then sorts
/// a window of `Window` neighbours in registers, and merges a second window that straddles two of
/// the first. That finishes every bin of up to half a window; a merge sort mends the rest.
/// Bins are equal spans, unless that crowds many in a row: then they follow the items' density.
///
/// With `NumberedTies`, items are keys followed by their positions, so a bin that one repeated key
/// fills is in order as soon as it is filled in input order.
template <class Item, int Window, bool NumberedTies>
class block_sort {
 public:
  /// Call it with a barrier before the sort, and after any use of `workspace`.
  __device__ void prepare() {
#pragma unroll
    for (uint4& bins : own_bins()) bins = {};
  }

  /// Ends with a barrier, after which `sorted` holds the result.
  __device__ void sort(Item (&items)[Window], int size, bounds<Item> range) {
    const striped_items<Window> striped{size};
    const auto spans = linear_steps<Item>::over(range, bin_count);
    const auto span_of = [&](int j) { return spans.step(items[j]); };
    striped.count(bins_, span_of);
    if (thread_index() < margin) padded_[thread_index()] = 0;
    if (thread_index() < Window) sorted()[size + thread_index()] = ~Item{0};
    const bounds<std::uint32_t> counts = turn_counts_into_cursors();
    if (__syncthreads_or(counts.lowest > most_in_even_bins) == 0) {
      scatter(striped, span_of, items, counts.highest);
    } else {
      const linear_steps<Item> cells{spans.lowest, spans.shift, spans.scale / bins_per_thread};
      const auto quantile_of = [&](int j) {
        // An item that does not exist may lie beyond the last cell.
        return interpolate<fraction_bits>(cells_[cells.step(items[j]) % block_threads],
                                          cells.remainder(items[j]));
      };
      turn_cursors_into_cells(size);
      striped.count(bins_, quantile_of);
      const std::uint32_t fullest = turn_counts_into_cursors().highest;
      __syncthreads();
      scatter(striped, quantile_of, items, fullest);
    }

    const int own = thread_index() * Window;
    if (own < size) in_registers<sorting_network<Window>>(sorted() + own, items);
    __syncthreads();
    if (own < margin + size) in_registers<merging_network<margin, Window>>(padded_ + own, items);
    __syncthreads();
    for (int run = 1; !in_order(margin + size); run *= 2) merge_runs(run, margin + size, items);
  }

  __device__ Item* sorted() { return padded_ + margin; }

  /// Free between one sort and the next `prepare`: room for 16 bits for each item.
  __device__ std::uint16_t* workspace() { return reinterpret_cast<std::uint16_t*>(bins_.of); }

 private:
  static constexpr int bin_count = bins_per_thread * block_threads;
  static constexpr int margin = Window / 2;
  static constexpr int fraction_bits = 3;
  static_assert(bin_count << fraction_bits < 1 << 16);
  static_assert(bins_per_thread % 4 == 0 && Window <= 2 * bins_per_thread + 8);

  __device__ auto& own_bins() {
    return reinterpret_cast<uint4(*)[bins_per_thread / 4]>(bins_.of)[thread_index()];
  }

  __device__ static void pass_barriers(int count) {
#pragma unroll 1
    for (int i = 0; i < count; ++i) __barrier_sync(1);
  }

  /// Begins with a barrier. Returns the least and greatest of this thread's counts.
  __device__ bounds<std::uint32_t> turn_counts_into_cursors() {
    __syncthreads();
    // Counts are read twice, since the items leave no registers to keep them in.
    std::uint32_t next = 0;
#pragma unroll
    for (const uint4 counts : own_bins()) next += counts.x + counts.y + counts.z + counts.w;
    block_scan<std::uint32_t>{scan_}.ExclusiveSum(next, next);
    bounds<std::uint32_t> range;
#pragma unroll
    for (uint4& bins : own_bins()) {
      const uint4 counts = bins;
      const std::uint32_t half = next + counts.x + counts.y;
      bins = {next, next + counts.x, half, half + counts.z};
      next = half + counts.z + counts.w;
      for (const std::uint32_t count : {counts.x, counts.y, counts.z, counts.w})
        range.include(count);
    }
    return range;
  }

  /// Each thread's bins become a cell, with a part of the new bins as large as of the items. Ends
  /// with a barrier, after which the bins are empty.
  __device__ void turn_cursors_into_cells(int size) {
    const auto first_bin = [&](int cell) -> std::uint32_t {
      const std::uint32_t below = cell < block_threads ? bins_.of[cell * bins_per_thread] : size;
      return below * ((bin_count << fraction_bits) - 1) / size;
    };
    cells_[thread_index()] = cell_between(first_bin(thread_index()), first_bin(thread_index() + 1));
    __syncthreads();
    prepare();
    __syncthreads();
  }

  /// Ends with a barrier.
  template <class BinOf>
  __device__ void scatter(const striped_items<Window>& striped, BinOf bin_of,
                          const Item (&items)[Window], std::uint32_t fullest) {
    const bool take_turns = NumberedTies && __syncthreads_or(fullest > Window) != 0;
    // Each warp passes the same number of barriers, but at its own place in the code.
    if (take_turns) pass_barriers(warp_index());
    striped.scatter(bins_, bin_of, items, sorted());
    if (take_turns) pass_barriers(block_warps - 1 - warp_index());
    __syncthreads();
  }

  template <class Network>
  __device__ static void in_registers(Item* window, Item (&items)[Window]) {
    unrolled<Window>([&](int j) { items[j] = window[j]; });
    run_network<Network>(items);
    unrolled<Window>([&](int j) { window[j] = items[j]; });
  }

  /// Each window is sorted, so only their borders need a look.
  __device__ bool in_order(int size) const {
    const int border = (thread_index() + 1) * Window;
    return __syncthreads_and(border >= size || padded_[border - 1] <= padded_[border]) != 0;
  }

  /// Merges pairs of sorted runs, each of `run` windows. A thread makes one window of the result.
  __device__ void merge_runs(int run, int size, Item (&items)[Window]) {
    const int own = thread_index() * Window;
    const int begin = (thread_index() & -(2 * run)) * Window;
    const int middle = begin + run * Window;
    const int end = min(middle + run * Window, (size + Window - 1) / Window * Window);
    const bool moves = own < end && middle < end &&
                       (own < middle ? padded_[own + Window - 1] > padded_[middle]
                                     : padded_[own] < padded_[middle - 1]);
    if (moves) {
      // Of the `own - begin` items before this window, find how many come from the left run.
      int left = first_where(max(begin, own - (end - middle)), min(own, middle),
                             [&](int i) { return padded_[i] > padded_[middle + own - 1 - i]; });
      int right = middle + own - left;
      Item a = padded_[left];
      Item b = padded_[right];
      unrolled<Window>([&](int j) {
        const bool from_left = right >= end || (left < middle && a <= b);
        items[j] = from_left ? a : b;
        const Item next = padded_[from_left ? ++left : ++right];
        a = from_left ? next : a;
        b = from_left ? b : next;
      });
    }
    __syncthreads();
    if (moves) unrolled<Window>([&](int j) { padded_[own + j] = items[j]; });
    __syncthreads();
  }

  bin_counters<bin_count> bins_;
  std::uint32_t cells_[block_threads];
  /// The items, after `margin` least values and before a window of greatest ones.
  Item padded_[(block_threads + 1) * Window];
  typename block_scan<std::uint32_t>::TempStorage scan_;
};

}  // namespace stridewise::detail::cuda
