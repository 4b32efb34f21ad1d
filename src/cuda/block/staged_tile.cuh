#pragma once

#include "cuda/block/thread.cuh"

#include <cstddef>
#include <cstdint>

namespace stridewise::detail::cuda {

/// Dense elements in shared memory, on their way to a `target` in global memory. They lie at the
/// same offset into a cache line as it does, so each warp writes whole lines.
class staged_tile {
 public:
  /// The `room` is a line longer than the elements.
  __device__ staged_tile(std::byte* room, std::byte* const& target)
      : room_(room), target_(target) {}

  template <class T>
  __device__ T* as() const {
    return reinterpret_cast<T*>(room_ + begin());
  }

  /// The block writes so many bytes.
  __device__ void write(int bytes) const {
    constexpr int width = sizeof(uint4);
    const int first = begin();
    const int end = first + bytes;
    std::byte* const line = in_global_memory(target_) - first;
    int at = thread_index() * width;
    if (at < first) at += block_threads * width;
#pragma unroll 2
    for (; at + width <= end; at += block_threads * width) {
      *reinterpret_cast<uint4*>(line + at) = *reinterpret_cast<const uint4*>(room_ + at);
    }
    // The bytes at each end that fill no vector.
    if (thread_index() >= 2 * width) return;
    const int edge = thread_index() < width ? first : end;
    at = (edge & -width) + thread_index() % width;
    if ((edge & (width - 1)) != 0 && at >= first && at < end) line[at] = room_[at];
  }

 private:
  __device__ int begin() const {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(target_) % line_bytes);
  }

  std::byte* room_;
  std::byte* const& target_;  ///< It is in shared memory too, and holds no registers.
};

}  // namespace stridewise::detail::cuda
