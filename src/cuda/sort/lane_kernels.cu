// Compiled once for each key width; the build names the type as STRIDEWISE_KEY.

#include "cuda/sort/counting_sort.cuh"
#include "cuda/sort/digit_sort.cuh"
#include "cuda/sort/lane_sorter.hpp"
#include "cuda/sort/rank_sort.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

template <class Key, tile_shape Shape>
digit_kernel_info describe_digits() {
  using tuning = digit_tuning<Key, Shape>;
  return {{reinterpret_cast<const void*>(&digit_kernel<tuning>), tuning::threads,
           sizeof(digit_steps<tuning>)},
          warp_threads * tuning::items,
          sizeof(typename tuning::word)};
}

}  // namespace

template <class Key>
lane_kernels describe_lane_kernels() {
  lane_kernels kernels;
  kernels.rank = {reinterpret_cast<const void*>(&rank_kernel<Key>), block_threads,
                  sizeof(rank_sort<Key>)};
  if constexpr (sizeof(Key) <= 2) {
    kernels.counting = {reinterpret_cast<const void*>(&counting_kernel<Key>),
                        counting_sort<Key>::threads, sizeof(counting_sort<Key>)};
    kernels.counting_slices = counting_sort<Key>::slices;
  }
  kernels.digits = {describe_digits<Key, tile_shape::small>(),
                    describe_digits<Key, tile_shape::medium>(),
                    describe_digits<Key, tile_shape::large>()};
  return kernels;
}

template lane_kernels describe_lane_kernels<STRIDEWISE_KEY>();

}  // namespace stridewise::detail::cuda
