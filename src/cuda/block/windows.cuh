#pragma once

#include "cuda/block/thread.cuh"
#include "cuda/block/thread_network.cuh"

namespace stridewise::detail::cuda {

/// Unsigned integers in shared memory, of which each thread sorts `Window` neighbours in registers.
/// `Window` is odd, so that threads which each walk their own window meet no bank conflict.
template <class Item, int Window>
class window_sort {
 public:
  static constexpr int capacity = (block_threads - 1) * Window;
  static constexpr int margin = Window / 2;

  __device__ Item* items() { return padded_ + margin; }

  /// Puts extremes round the items. A barrier must follow.
  __device__ void pad(int size) {
    if (thread_index() < margin) padded_[thread_index()] = 0;
    if (thread_index() < Window) items()[size + thread_index()] = ~Item{0};
  }

  /// Sorts each window, and then a second window that straddles two of the first. That is enough if
  /// each item lies in a run of `margin + 1` places that holds the right items. Ends with a
  /// barrier.
  __device__ void sort_windows(int size, Item (&room)[Window]) {
    in_registers<sorting_network<Window>>(margin, size, room);
    in_registers<merging_network<margin, Window>>(0, size, room);
  }

  /// Does that again and again, which moves an item up to a window each time. Ends with a barrier.
  __device__ void finish_by_windows(int size, Item (&room)[Window]) {
    while (!in_order(size)) {
      in_registers<merging_network<Window - margin, Window>>(margin, size, room);
      in_registers<merging_network<margin, Window>>(0, size, room);
    }
  }

  /// A merge sort, for items that may be far from home. Ends with a barrier.
  __device__ void finish_by_merging(int size, Item (&room)[Window]) {
    for (int run = 1; !in_order(size); run *= 2) merge_runs(run, margin + size, room);
  }

 private:
  /// Of the windows that start at `first` in `padded_`.
  template <class Network>
  __device__ void in_registers(int first, int size, Item (&room)[Window]) {
    const int own = first + thread_index() * Window;
    if (own < margin + size) {
      unrolled<Window>([&](int j) { room[j] = padded_[own + j]; });
      run_network<Network>(room);
      unrolled<Window>([&](int j) { padded_[own + j] = room[j]; });
    }
    __syncthreads();
  }

  /// Each straddling window is sorted, so only their borders need a look.
  __device__ bool in_order(int size) const {
    const int border = (thread_index() + 1) * Window;
    return __syncthreads_and(border >= margin + size || padded_[border - 1] <= padded_[border]) !=
           0;
  }

  /// Merges pairs of sorted runs, each of `run` windows. A thread makes one window of the result.
  __device__ void merge_runs(int run, int size, Item (&room)[Window]) {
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
        room[j] = from_left ? a : b;
        const Item next = padded_[from_left ? ++left : ++right];
        a = from_left ? next : a;
        b = from_left ? b : next;
      });
    }
    __syncthreads();
    if (moves) unrolled<Window>([&](int j) { padded_[own + j] = room[j]; });
    __syncthreads();
  }

  Item padded_[margin + capacity + Window + 1];
};

}  // namespace stridewise::detail::cuda
