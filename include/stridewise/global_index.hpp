#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/require.hpp>

#ifdef __CUDACC__

namespace stridewise::cuda {

/// In a kernel launched over a range of `Rank` dimensions: this work-item's index along `axis`.
template <int Rank>
__device__ index_t global_index(int axis) {
  static_assert(1 <= Rank && Rank <= 3, "a CUDA launch has 1 to 3 dimensions");
  detail::require(-Rank <= axis && axis < Rank, "global_index: the axis is out of range");
  const int from_last = (axis < 0 ? 0 : Rank) - 1 - axis;
  if (from_last == 0) return index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  // Only x has enough groups to pass 32 bits.
  if (from_last == 1) return blockIdx.y * blockDim.y + threadIdx.y;
  return blockIdx.z * blockDim.z + threadIdx.z;
}

/// This work-item's index along the last axis, which in one dimension is the only one.
__device__ inline index_t global_index() { return global_index<1>(0); }

}  // namespace stridewise::cuda

#endif
