#pragma once

#include "cuda/block/thread.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// Starts to copy a task into shared memory.
template <class Task>
__device__ void start_copy_of(const Task& from, Task& to) {
  static_assert(alignof(Task) == sizeof(uint4));
  unrolled<sizeof(Task) / sizeof(uint4)>([&](int i) {
    start_copy(reinterpret_cast<uint4*>(&to) + i, reinterpret_cast<const uint4*>(&from) + i);
  });
}

/// Hands a kernel's tasks to its blocks in order, as they become free. It lies in shared memory,
/// where the next task arrives in the background, so a task holds no registers.
///
/// One thread calls `fetch(index, task)`, which fills in a task or starts to copy it.
template <class Task>
class work_queue {
 public:
  template <class Fetch>
  __device__ void start(std::uint32_t count, Fetch fetch) {
    if (!is_taker()) return;
    count_ = count;
    take(blockIdx.x, fetch);
  }

  /// Waits for this block's next task, and makes it the `current` one. False if there is none. Has
  /// barriers.
  __device__ bool advance() {
    await_copies();
    __syncthreads();
    if (next_index_ >= count_) return false;
    if (thread_index() < static_cast<int>(sizeof(Task) / sizeof(uint4))) {
      reinterpret_cast<uint4*>(&current_)[thread_index()] =
          reinterpret_cast<uint4*>(&next_)[thread_index()];
    }
    __syncthreads();
    return true;
  }

  __device__ Task& current() { return current_; }

  /// A block calls this once in each task, when it has to wait for memory anyway. `*taken` starts
  /// at 0. If it is null, the blocks take turns.
  template <class Fetch>
  __device__ void take_next(std::uint32_t* taken, Fetch fetch) {
    if (!is_taker()) return;
    const bool counts = taken != nullptr && gridDim.x < count_;
    take(gridDim.x + (counts ? atomicAdd(taken, 1) : next_index_), fetch);
  }

  /// For a task that finds out how many tasks there are.
  __device__ void set_count(std::uint32_t count) {
    if (is_taker()) count_ = count;
  }

 private:
  /// The last warp is the likeliest to be idle.
  __device__ static bool is_taker() { return thread_index() == block_threads - 1; }

  template <class Fetch>
  __device__ void take(std::uint32_t index, Fetch fetch) {
    next_index_ = index;
    if (index < count_) fetch(index, next_);
  }

  Task current_;
  Task next_;
  std::uint32_t next_index_;
  std::uint32_t count_;
};

}  // namespace stridewise::detail::cuda
