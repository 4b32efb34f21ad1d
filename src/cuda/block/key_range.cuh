#pragma once

#include "cuda/block/thread.cuh"

#include <cstdint>

// The range of a block's codes, and maps from such a range onto bins.

namespace stridewise::detail::cuda {

/// The hardware reduces 32 bits at a time.
__device__ inline std::uint64_t warp_max(std::uint64_t value) {
  const auto own_high = static_cast<std::uint32_t>(value >> 32);
  const std::uint32_t high = warp_max(own_high);
  const std::uint32_t low = warp_max(own_high == high ? static_cast<std::uint32_t>(value) : 0U);
  return std::uint64_t{high} << 32 | low;
}

/// The least and greatest of some unsigned integers.
template <class T>
struct bounds {
  T lowest = ~T{0};
  T highest = 0;

  struct storage {
    T inverted_lowest[block_warps];
    T highest[block_warps];
  };

  __device__ void include(T value) {
    lowest = value < lowest ? value : lowest;
    highest = value > highest ? value : highest;
  }

  __device__ T clamp(T value) const {
    value = value < lowest ? lowest : value;
    return value > highest ? highest : value;
  }

  /// Has one barrier; another must pass before `shared` is used again.
  __device__ bounds over_block(storage& shared) const {
    const T inverted = warp_max(~lowest);
    const T high = warp_max(highest);
    if (index_in_warp() == 0) {
      shared.inverted_lowest[warp_index()] = inverted;
      shared.highest[warp_index()] = high;
    }
    __syncthreads();
    const int warp = index_in_warp() % block_warps;
    return {~warp_max(shared.inverted_lowest[warp]), warp_max(shared.highest[warp])};
  }
};

/// Maps the integers from `lowest` up onto equal steps, keeping their order.
template <class T>
struct linear_steps {
  T lowest;
  int shift;
  std::uint32_t scale;

  /// `range` spreads over nearly all of `steps` steps.
  __device__ static linear_steps over(bounds<T> range, int steps) {
    linear_steps result{range.lowest, leading_zeros((range.highest - range.lowest) | 1), 0};
    // Rounding towards a smaller scale keeps `highest` below the last step's end.
    const float reach =
        static_cast<float>(result.fraction(range.highest) | 1U << 31) * 0x1.0001p-32F;
    result.scale = static_cast<std::uint32_t>(rough_quotient(static_cast<float>(steps), reach));
    return result;
  }

  __device__ std::uint32_t fraction(T value) const {
    return static_cast<std::uint32_t>((value - lowest) << shift >> (8 * sizeof(T) - 32));
  }
  __device__ std::uint32_t step(T value) const { return high_product(fraction(value), scale); }
};

}  // namespace stridewise::detail::cuda
