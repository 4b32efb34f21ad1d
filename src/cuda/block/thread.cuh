#pragma once

#include "core/numbers/unsigned.hpp"
#include "cuda/block/intrinsics.cuh"

#include <cstdint>

// A thread's place in its block, and the loops that all the sort kernels use.

namespace stridewise::detail::cuda {

/// The block's shared memory, whose size is set by the launch, as a `T`.
template <class T>
__device__ T& in_shared_memory() {
  extern __shared__ uint4 shared_memory[];
  return *reinterpret_cast<T*>(shared_memory);
}

__device__ inline int warp_index() { return thread_index() / warp_threads; }
__device__ inline int index_in_warp() { return thread_index() % warp_threads; }

/// How many of `threads` come before this one in its warp.
__device__ inline int count_before(warp_mask threads) {
  return count_ones(threads & ((warp_mask{1} << index_in_warp()) - 1));
}

/// Calls `f(0)` to `f(Count - 1)` with constants, which keeps arrays in registers.
template <int Count, class Function>
__device__ void unrolled(Function f) {
#pragma unroll
  for (int i = 0; i < Count; ++i) f(i);
}

/// The block calls `f(0)` to `f(count - 1)`, in a loop that takes little code.
template <class Count, class Function>
__device__ void by_block(Count count, Function f) {
#pragma unroll 1
  for (Count i = thread_index(); i < count; i += block_threads) f(i);
}

/// Calls `f` with a zero of the unsigned type of `size` bytes. It has 8 if and only if `Register`
/// has.
template <class Register, class Function>
__device__ void with_unsigned_in(int size, Function f) {
  if constexpr (sizeof(Register) == 8) {
    f(Register{});
  } else {
    size == 4 ? f(Register{}) : size == 2 ? f(std::uint16_t{}) : f(std::uint8_t{});
  }
}

/// Calls `f` with a zero of the `Register` that suits that size.
template <class Function>
__device__ void with_register_for(int size, Function f) {
  size == 8 ? f(std::uint64_t{}) : f(std::uint32_t{});
}

/// The first index in [`begin`, `end`) for which `holds`, as it does for all after it; else `end`.
template <class Index, class Predicate>
__device__ Index first_where(Index begin, Index end, Predicate holds) {
  while (begin < end) {
    const Index middle = begin + (end - begin) / 2;
    if (holds(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

template <class Unsigned>
__device__ int bit_width(Unsigned bits) {
  return 8 * sizeof(Unsigned) - leading_zeros(bits);
}

}  // namespace stridewise::detail::cuda
