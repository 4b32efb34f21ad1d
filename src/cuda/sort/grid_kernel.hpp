#pragma once

#include "cuda/runtime.hpp"

#include <algorithm>

namespace stridewise::detail::cuda {

/// A kernel whose blocks all run at once, so that they can wait for each other.
struct grid_kernel {
  const void* function = nullptr;
  int threads = 0;
  int shared_bytes = 0;
  int resident_blocks = 0;  ///< On the whole device; 0 if the kernel does not fit.

  /// Loads it on the current device, if it fits.
  void load(int shared_limit, int processors) {
    if (function == nullptr || shared_bytes > shared_limit) return;
    load_kernel(function, shared_bytes);
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, shared_bytes),
          "loading a sort kernel");
    resident_blocks = blocks * processors;
  }

  /// Starts as many of the `useful` blocks as can run at once.
  template <class Argument>
  void launch(index_t useful, cudaStream_t stream, Argument argument) const {
    void* arguments[] = {&argument};
    const dim3 blocks(std::clamp<index_t>(useful, 1, resident_blocks));
    check(cudaLaunchCooperativeKernel(function, blocks, dim3(threads), arguments, shared_bytes,
                                      stream),
          "starting a sort");
  }

  /// Starts blocks that do not wait for each other, which is quicker.
  template <class Argument>
  void launch_apart(index_t blocks, cudaStream_t stream, Argument argument) const {
    void* arguments[] = {&argument};
    check(cudaLaunchKernel(function, dim3(blocks), dim3(threads), arguments, shared_bytes, stream),
          "starting a sort");
  }
};

}  // namespace stridewise::detail::cuda
