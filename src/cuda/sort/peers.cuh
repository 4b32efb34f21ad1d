#pragma once

#include "cuda/sort/block.cuh"

#include <cstdint>

// How a warp numbers its keys within their buckets, in order and without atomics.

namespace stridewise::detail::cuda {

/// The threads of the warp whose `bucket` is the same as this one's.
__device__ inline unsigned peers_of(unsigned bucket) {
  const auto agreeing_on = [&](int bit) {
#if __CUDA_ARCH__ >= 1000
    // Here ptxas can run out of predicate registers on the assembly below.
    const bool is_set = (bucket & 1U << bit) != 0;
    return __ballot_sync(whole_warp, is_set) ^ (is_set ? 0 : whole_warp);
#else
    // The compiler's own code for this is twice as long.
    unsigned threads = 0;
    asm volatile(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff;"
        "  @!set not.b32 %0, %0; }"
        : "=r"(threads)
        : "r"(bucket & 1U << bit));
    return threads;
#endif
  };
  unsigned peers = whole_warp;
#pragma unroll
  for (int bit = 0; 1 << bit < max_fan_out; bit += 2) {
    const unsigned first = agreeing_on(bit);
    const unsigned second = agreeing_on(bit + 1);
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(first), "r"(second));  // a & b & c
  }
  return peers;
}

__device__ inline int count_before(unsigned peers) {
  return __popc(peers & ((1U << index_in_warp()) - 1));
}

/// Each thread of a warp takes the next number of its `bucket`, the lower threads first.
template <class Count>
__device__ std::uint32_t take_in_order(Count* cursors, std::uint32_t bucket) {
  const unsigned peers = peers_of(bucket);
  __syncwarp();
  const std::uint32_t number = cursors[bucket] + count_before(peers);
  __syncwarp();
  if (peers >> index_in_warp() == 1) cursors[bucket] = static_cast<Count>(number + 1);
  return number;
}

}  // namespace stridewise::detail::cuda
