#pragma once

#include "core/jobs/sort.hpp"
#include "cuda/sort/tuning.hpp"

#include <cub/block/block_scan.cuh>

#include <cstdint>

// A thread's place in its block, and the loops that all the sort kernels use.

namespace stridewise::detail::cuda {

/// Its size is set by the launch.
extern __shared__ uint4 shared_memory[];

/// Volatile, or the compiler hoists all that every step derives from it out of the kernel's main
/// loop, and runs out of registers.
__device__ inline int thread_index() {
  int index = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(0 <= index && index < max_block_threads);
  return index;
}
__device__ inline int warp_index() { return thread_index() / warp_threads; }
__device__ inline int index_in_warp() { return thread_index() % warp_threads; }

/// Each of the first threads looks after one bucket.
__device__ inline bool has_bucket() { return thread_index() < max_fan_out; }

/// The last thread, which has none, finds the block's next work.
template <int Threads = block_threads>
__device__ bool claims_tiles() {
  return thread_index() == Threads - 1;
}

template <class T, int Threads = block_threads>
using block_scan = cub::BlockScan<T, Threads, cub::BLOCK_SCAN_WARP_SCANS>;

/// Hides how a value was made, so that the compiler keeps no multiples of it across a loop.
__device__ inline index_t opaque(index_t value) {
  asm volatile("" : "+l"(value));
  return value;
}
__device__ inline std::uint32_t opaque(std::uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// Calls `f(0)` to `f(Count - 1)` with constants, which keeps arrays in registers.
template <int Count, class Function>
__device__ void unrolled(Function f) {
#pragma unroll
  for (int i = 0; i < Count; ++i) f(i);
}

/// Calls `f(zero, word)` for each word of an element; `zero` has the word's type.
template <class Function>
__device__ void for_each_word(const words& element, Function f) {
  for (int word = 0; word < element.count; ++word) {
    with_unsigned(element.size, [&](auto zero) { f(zero, word); });
  }
}

/// The first index in [`begin`, `end`) for which `holds`, as it does for all after it; else `end`.
template <class Predicate>
__device__ int first_where(int begin, int end, Predicate holds) {
  while (begin < end) {
    const int middle = begin + (end - begin) / 2;
    if (holds(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

}  // namespace stridewise::detail::cuda
