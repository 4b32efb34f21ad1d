#pragma once

#include "cuda/block/intrinsics.cuh"

#include <cstddef>
#include <utility>

// Batcher's odd-even networks for any length, worked out at compile time. Runs are padded to a
// power of two with imaginary extremes, and the exchanges that would touch those are left out.

namespace stridewise::detail::cuda {

struct network {
  struct exchange {
    int low;
    int high;
  };

  exchange steps[256]{};
  std::size_t count = 0;

  /// Merges the sorted runs [`begin`, `middle`) and [`middle`, `end`).
  constexpr network& merge(int begin, int middle, int end) {
    int half = 1;
    while (half < middle - begin || half < end - middle) half *= 2;
    for (int gap = half; gap > 0; gap /= 2) {
      for (int i = 0; i + gap < 2 * half; ++i) {
        const int low = middle - half + i;
        const bool compares = gap == half || (i & gap) != 0;
        if (compares && low >= begin && low + gap < end) steps[count++] = {low, low + gap};
      }
    }
    return *this;
  }

  constexpr network& sort(int begin, int end) {
    const int middle = (begin + end) / 2;
    return end - begin < 2 ? *this
                           : sort(begin, middle).sort(middle, end).merge(begin, middle, end);
  }
};

template <int Size>
struct sorting_network {
  static constexpr network value = network{}.sort(0, Size);
};

/// Sorts each run of `2 * Run` items, whose halves are sorted.
template <int Run, int Size>
struct doubling_network {
  static constexpr network value = [] {
    network all;
    for (int begin = 0; begin < Size; begin += 2 * Run)
      all.merge(begin, begin + Run, begin + 2 * Run);
    return all;
  }();
};

/// Sorts items that rise and then fall, or are a rotation of such. `Size` is a power of two.
template <int Size>
struct bitonic_network {
  static constexpr network value = [] {
    network all;
    for (int gap = Size / 2; gap > 0; gap /= 2) {
      for (int low = 0; low < Size; ++low) {
        if ((low & gap) == 0) all.steps[all.count++] = {low, low + gap};
      }
    }
    return all;
  }();
};

template <int Middle, int Size>
struct merging_network {
  static constexpr network value = network{}.merge(0, Middle, Size);
};

template <int Low, int High, class T, int Size>
__device__ void run_step(T (&items)[Size]) {
  put_in_order(items[Low], items[High]);
}

template <class Network, class T, int Size, std::size_t... Step>
__device__ void run_steps(T (&items)[Size], std::index_sequence<Step...> /*steps*/) {
  (run_step<Network::value.steps[Step].low, Network::value.steps[Step].high>(items), ...);
}

template <class Network, class T, int Size>
__device__ void run_network(T (&items)[Size]) {
  run_steps<Network>(items, std::make_index_sequence<Network::value.count>{});
}

}  // namespace stridewise::detail::cuda
