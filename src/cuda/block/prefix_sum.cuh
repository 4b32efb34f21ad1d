#pragma once

#include "cuda/block/thread.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// Adds up a number from each thread. It lies in shared memory, and a barrier must pass between one
/// use and the next.
template <int Warps = block_warps>
class prefix_sum {
 public:
  struct sums {
    std::uint32_t before;  ///< Of the earlier threads.
    std::uint32_t total;
  };

  /// Has a barrier.
  __device__ sums operator()(std::uint32_t own) {
    const std::uint32_t through = warp_running_sum(own);
    publish(through);
    __syncthreads();
    return collect(through - own);
  }

  /// The parts before and after that barrier. They take the sums within the warp.
  __device__ void publish(std::uint32_t through) {
    if (index_in_warp() == warp_threads - 1) totals_[warp_index()] = through;
  }
  __device__ sums collect(std::uint32_t before) const {
    const std::uint32_t total = index_in_warp() < Warps ? totals_[index_in_warp()] : 0;
    return {before + warp_sum(index_in_warp() < warp_index() ? total : 0), warp_sum(total)};
  }

 private:
  std::uint32_t totals_[Warps];
};

}  // namespace stridewise::detail::cuda
