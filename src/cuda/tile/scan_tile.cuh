#pragma once

#include "core/jobs/scan.hpp"
#include "cuda/runtime.hpp"
#include "cuda/tile/tree_look_back.cuh"

// What the scans of whole lanes and of segments share.

namespace stridewise::detail::cuda {

/// How many tiles ahead a scan prefetches.
inline unsigned prefetch_distance_on(int device) {
  return attribute(cudaDevAttrL2CacheSize, device) / prefetch_divisor / max_tile_bytes;
}

/// The bytes of the cells in which chunks publish values of `value_size` bytes.
inline index_t cell_bytes(const lane_tiles& tiles, index_t value_size) {
  if (tiles.chunks() == 1) return 0;
  return (tiles.blocks() << tiles.teams().team_bits) * 2 * value_size;
}

struct scan_arguments : lane_arguments {
  bool exclusive;
  result_cell* cells;
  unsigned prefetch_distance;
};

/// Blocks that wait for one another tend to load, and to pause, all at once. Fetching a later tile
/// into the L2 cache keeps memory busy meanwhile. A warp's threads take a step, and so a line,
/// each.
template <int Size>
__device__ void prefetch_later_tile(const scan_arguments& job) {
  const unsigned block = blockIdx.x + job.prefetch_distance;
  if (block >= gridDim.x) return;
  const tile_cursor later{job.plan, tiling::from, block};
  const int step = static_cast<int>(threadIdx.x % (max_tile_bytes / tile_threads / Size));
  if (later.lands_inside(step)) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(later.element<std::byte>(step)));
  }
}

/// Waits for the tile that `load_tile` began, lets `scan_run(op, run, length)` rewrite each of this
/// thread's runs, and stores the tile.
///
/// While a block waits for earlier ones, others must keep memory busy. So the scaled products,
/// whose values take many more registers, have kernels of their own.
template <int Size, bool Scaled, class Function>
__device__ void scan_tile(const scan_arguments& job, const team_member& member, Function scan_run) {
  using slot = slot_of<Size>;
  const tile_cursor to{job.plan, tiling::to};
  await_tile();
  with_operation<Size>(job.math, [&]<class Operation>(const Operation& op) {
    if constexpr (is_scaled<Operation> == Scaled) {
      member.for_each_run<slot>([&](slot* run, int length) { scan_run(op, run, length); });
    }
  });
  __syncthreads();
  store_tile<slot>(to, job.to);
}

}  // namespace stridewise::detail::cuda
