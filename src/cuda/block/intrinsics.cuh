#pragma once

#include "cuda/hardware.hpp"

#include <cuda_pipeline_primitives.h>

#include <cstdint>
#include <type_traits>

// All that the sorts and selections use of NVIDIA's instructions, apart from barriers and atomics.
// A port to other GPUs would rewrite this file, and the width of a warp in hardware.hpp.

namespace stridewise::detail::cuda {

/// A bit for each thread of a warp.
using warp_mask = std::uint32_t;

/// Volatile, or the compiler hoists all that a kernel derives from it out of the kernel's main
/// loop, and runs out of registers.
__device__ inline int thread_index() {
  int index = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(0 <= index && index < max_block_threads);
  return index;
}

/// Hides how a value was made, so that the compiler keeps no multiples of it across a loop.
__device__ inline std::int64_t opaque(std::int64_t value) {
  asm volatile("" : "+l"(value));
  return value;
}
__device__ inline std::uint32_t opaque(std::uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// Without this promise, stores through the pointer would hold up loads from shared memory.
template <class T>
__device__ T* in_global_memory(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// Bits

__device__ inline int count_ones(warp_mask bits) { return __popc(bits); }
__device__ inline int leading_zeros(std::uint32_t bits) { return __clz(static_cast<int>(bits)); }
__device__ inline int leading_zeros(std::uint64_t bits) {
  return __clzll(static_cast<long long>(bits));
}
__device__ inline int trailing_zeros(std::uint32_t bits) { return leading_zeros(__brev(bits)); }
__device__ inline std::uint32_t high_product(std::uint32_t a, std::uint32_t b) {
  return __umulhi(a, b);
}
/// Good to about 22 bits.
template <class A, class B>
__device__ float rough_quotient(A a, B b) {
  return __fdividef(static_cast<float>(a), static_cast<float>(b));
}

__device__ inline void put_in_order(std::uint32_t& low, std::uint32_t& high) {
  const std::uint32_t least = min(low, high);
  high = max(low, high);
  low = least;
}

/// Left to itself, the compiler compares once for the minimum and again for the maximum.
__device__ inline void put_in_order(std::uint64_t& low, std::uint64_t& high) {
  asm("{ .reg .pred swap; .reg .b64 first; setp.gt.u64 swap, %0, %1; mov.b64 first, %0;"
      "  @swap mov.b64 %0, %1; @swap mov.b64 %1, first; }"
      : "+l"(low), "+l"(high));
}

// A whole warp

__device__ inline void sync_warp() { __syncwarp(); }
__device__ inline warp_mask warp_ballot(bool holds) { return __ballot_sync(whole_warp, holds); }
__device__ inline bool warp_any(bool holds) { return __any_sync(whole_warp, holds) != 0; }

template <class T>
__device__ T from_thread(T value, int index) {
  return __shfl_sync(whole_warp, value, index);
}
/// The value of the thread whose index differs in the bits `apart`.
template <class T>
__device__ T from_partner(T value, int apart) {
  return __shfl_xor_sync(whole_warp, value, apart);
}
/// The value of the thread so many places before, or this one's if there is none.
template <class T>
__device__ T from_earlier(T value, int places) {
  return __shfl_up_sync(whole_warp, value, places);
}

// For sm_90, the assemblers of CUDA 12.2 and 12.4 can put this instruction's result in the wrong
// half of a 64-bit register. That of 12.6 does not.
#if __CUDA_ARCH__ >= 800 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1206
#define STRIDEWISE_HAS_REDUX
#endif

__device__ inline std::uint32_t warp_sum(std::uint32_t value) {
#ifdef STRIDEWISE_HAS_REDUX
  return __reduce_add_sync(whole_warp, value);
#else
  for (int apart = 1; apart < warp_threads; apart *= 2) value += from_partner(value, apart);
  return value;
#endif
}

__device__ inline std::uint32_t warp_max(std::uint32_t value) {
#ifdef STRIDEWISE_HAS_REDUX
  return __reduce_max_sync(whole_warp, value);
#else
  for (int apart = 1; apart < warp_threads; apart *= 2) {
    value = max(value, from_partner(value, apart));
  }
  return value;
#endif
}

/// The sum of the values of this thread and those before it.
__device__ inline std::uint32_t warp_running_sum(std::uint32_t value) {
#pragma unroll
  for (int places = 1; places < warp_threads; places *= 2) {
    asm volatile(
        "{ .reg .pred inside; .reg .u32 other; shfl.sync.up.b32 other|inside, %0, %1, 0, -1;"
        "  @inside add.u32 %0, %0, other; }"
        : "+r"(value)
        : "r"(places));
  }
  return value;
}

__device__ inline std::uint64_t warp_running_sum(std::uint64_t value) {
  for (int places = 1; places < warp_threads; places *= 2) {
    const std::uint64_t earlier = from_earlier(value, places);
    if (thread_index() % warp_threads >= places) value += earlier;
  }
  return value;
}

/// The threads whose `digit` is this one's, in its lowest `Bits` bits.
template <int Bits>
__device__ warp_mask peers_of(std::uint32_t digit) {
  // ptxas tests up to seven bits of a word at once, and can then run out of predicate registers.
  const std::uint32_t halves[] = {digit, opaque(digit >> 5)};
  // A ballot is inverted by a multiplication, whose pipeline is the less busy. ptxas would undo
  // that if it knew this number.
  const int minus_one = -static_cast<int>(gridDim.z);
  const auto agreeing_on = [&](int bit) {
    const std::uint32_t tested = halves[bit / 5] & 1U << bit % 5;
    // The compiler's own code for this is twice as long.
    warp_mask threads = 0;
    asm volatile(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff;"
        "  @!set mad.lo.s32 %0, %0, %2, %2; }"
        : "=r"(threads)
        : "r"(tested), "r"(minus_one));
    return threads;
  };
  warp_mask peers = Bits % 2 == 1 ? agreeing_on(0) : whole_warp;
#pragma unroll
  for (int bit = Bits % 2; bit < Bits; bit += 2) {
    const warp_mask first = agreeing_on(bit);
    const warp_mask second = agreeing_on(bit + 1);
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(first), "r"(second));  // a & b & c
  }
  return peers;
}

/// A barrier for so many of a block's threads, in whole warps.
__device__ inline void sync_some_warps(int threads) { __barrier_sync_count(1, threads); }

// Memory

/// Starts a range on its way to the L2 cache, on GPUs where one thread can do that.
__device__ inline void prefetch([[maybe_unused]] const void* address, [[maybe_unused]] int bytes) {
#if __CUDA_ARCH__ >= 900
  constexpr int grain = 16;
  const auto first = reinterpret_cast<std::uintptr_t>(address) + grain - 1;
  const int length = (bytes - grain) & -grain;
  if (length <= 0) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first - first % grain),
               "r"(length));
#endif
}

/// Starts one line on its way to the L1 cache.
__device__ inline void prefetch_line(const void* address) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

/// Starts to copy 4, 8 or 16 bytes into shared memory.
template <class T>
__device__ void start_copy(T* to, const T* from) {
  __pipeline_memcpy_async(to, from, sizeof(T));
}
/// Waits for this thread's copies.
__device__ inline void await_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// Reads what other blocks may have written since this kernel began.
template <class T>
__device__ T load_fresh(const T& global) {
  // clang has no overload for `unsigned long`.
  using word = std::conditional_t<sizeof(T) == 8, unsigned long long, T>;
  return __ldcg(reinterpret_cast<const word*>(&global));
}

__device__ inline void atomic_max(std::uint32_t& most, std::uint32_t value) {
  atomicMax(&most, value);
}
__device__ inline void atomic_max(std::uint64_t& most, std::uint64_t value) {
  atomicMax(reinterpret_cast<unsigned long long*>(&most), value);
}

/// Waits until the stream's last kernel has ended. A kernel that is launched to start early must
/// call it before it touches memory.
__device__ inline void follow_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// The same, and first lets the next kernel start up.
__device__ inline void take_over() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  follow_earlier_kernel();
}

}  // namespace stridewise::detail::cuda
