#pragma once

#include "cuda/sort/round.cuh"

#include <cooperative_groups.h>

#include <cstdint>

namespace stridewise::detail::cuda {

/// The grid compares each key of a single lane with the next, until that has shown the lane to be
/// neither in order nor strictly against it. Ends with a grid barrier.
template <class Tuning>
__device__ void compare_neighbours(const sort_round<Tuning>& round, method_choice& choice) {
  const auto keys = round.source_keys(lane_range{0, 0, 0});
  const auto last = static_cast<std::uint32_t>(round.state.shape.length - 2);
  constexpr std::uint32_t batch_size = block_threads * sample_items;
  bool has_descent = false;
  bool has_non_descent = false;
  for (std::uint32_t begin = blockIdx.x * batch_size;
       begin <= last && !(has_descent && has_non_descent); begin += gridDim.x * batch_size) {
    unrolled<sample_items>([&](int j) {
      const std::uint32_t i = min(begin + j * block_threads + thread_index(), last);
      const bool greater = round.code_of(keys[i]) > round.code_of(keys[i + 1]);
      has_descent |= greater;
      has_non_descent |= !greater;
    });
    has_descent = __any_sync(whole_warp, has_descent) != 0;
    has_non_descent = __any_sync(whole_warp, has_non_descent) != 0;
  }
  if (__syncthreads_or(has_descent) != 0 && thread_index() == 0) choice.has_descent = true;
  if (__syncthreads_or(has_non_descent) != 0 && thread_index() == 0) choice.has_non_descent = true;
  cooperative_groups::this_grid().sync();
}

}  // namespace stridewise::detail::cuda
