#pragma once

#include "cuda/sort/block.cuh"
#include "cuda/sort/lane_state.hpp"
#include "cuda/sort/striped_items.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The first step of the digit sort: counts the values of every digit, and sees whether the keys
/// are in order already.
template <class Tuning>
class histogram_step {
 public:
  /// Counts the digits of this block's tiles.
  __device__ void count(const lane_job& job, std::uint32_t tile_size) {
    for (int i = thread_index(); i < digit_values * columns; i += Tuning::threads) counts_[i] = 0;
    __syncthreads();
    const auto order = job.order.as<key>();
    bool has_descent = false;
    bool has_non_descent = false;
    for (std::uint32_t begin = blockIdx.x * tile_size; begin < job.size;
         begin += gridDim.x * tile_size) {
      const auto keys = job.input.keys.walk<const key>() + begin;
      const striped_items<items> striped{static_cast<int>(min(job.size - begin, tile_size))};
      code codes[items];
      striped.load(keys, codes);
      if (!job.keys_are_codes) {
        unrolled<items>([&](int j) { codes[j] = order.canonical(static_cast<key>(codes[j])); });
      }
      striped.each([&](int j, bool exists) {
        if (exists) count_digits(codes[j]);
      });
      const auto compare_with_next = [&](int j) {
        if (!striped.has(j) || begin + striped.position(j) + 1 >= job.size) return;
        const bool greater = codes[j] > order.canonical(keys[striped.position(j) + 1]);
        has_descent |= greater;
        has_non_descent |= !greater;
      };
      const auto undecided = [&] {
        return __any_sync(whole_warp, has_descent) == 0 ||
               __any_sync(whole_warp, has_non_descent) == 0;
      };
      if (undecided()) compare_with_next(0);
      if (undecided()) unrolled<items>(compare_with_next);
    }
    has_descent = __syncthreads_or(has_descent) != 0;
    has_non_descent = __syncthreads_or(has_non_descent) != 0;
    if (thread_index() != 0) return;
    has_descent_ = has_descent;
    has_non_descent_ = has_non_descent;
  }

  __device__ void add_to(key_histogram& histogram) const {
    for (int i = thread_index(); i < digits * digit_values; i += Tuning::threads) {
      const int digit = i / digit_values;
      const int value = i % digit_values;
      std::uint32_t sum = 0;
      unrolled<copies>([&](int copy) {
        sum += counts_[value * columns + digit * copies + (copy + value) % copies];
      });
      if (sum > 0) atomicAdd(&histogram.counts[digit].of[value], sum);
    }
    if (thread_index() == 0 && has_descent_) atomicOr(&histogram.has_descent, 1);
    if (thread_index() == 0 && has_non_descent_) atomicOr(&histogram.has_non_descent, 1);
  }

 private:
  using key = typename Tuning::key;
  using code = typename Tuning::code;
  static constexpr int items = Tuning::items;
  static constexpr int digits = sizeof(key);
  static constexpr int copies = warp_threads / digits;
  static constexpr int columns = digits * copies;

  /// Each thread of a warp starts at its own column, so no two meet in a bank.
  __device__ void count_digits(code value) {
    unrolled<digits>([&](int step) {
      const unsigned own = (threadIdx.x + step * copies) % columns;
      const auto high = static_cast<std::uint32_t>(std::uint64_t{value} >> 32);
      const unsigned digit =
          __byte_perm(static_cast<std::uint32_t>(value), high, own / copies) % digit_values;
      atomicAdd(&counts_[digit * columns + own], 1);
    });
  }

  std::uint32_t counts_[digit_values * columns];
  bool has_descent_;
  bool has_non_descent_;
};

}  // namespace stridewise::detail::cuda
