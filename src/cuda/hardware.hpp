#pragma once

#include <algorithm>

// What all supported GPUs have in common. Whatever differs between them is asked of the driver.

namespace stridewise::detail::cuda {

inline constexpr int warp_threads = 32;
inline constexpr unsigned whole_warp = ~0U;
inline constexpr int max_block_threads = 1024;
inline constexpr int sector_bytes = 32;
inline constexpr int line_bytes = 128;

/// Of the blocks that are built from the pieces in `block`. Every GPU runs two of them side by
/// side.
inline constexpr int block_threads = 512;
inline constexpr int block_warps = block_threads / warp_threads;

/// For `__launch_bounds__`: the `wanted` blocks of so many `threads`, or as many as a
/// multiprocessor can hold.
constexpr int blocks_at_once(int wanted, int threads) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
  return std::min(wanted, 1024 / threads);
#else
  return std::min(wanted, 1536 / threads);
#endif
}

}  // namespace stridewise::detail::cuda
