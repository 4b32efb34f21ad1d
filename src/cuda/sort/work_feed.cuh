#pragma once

#include "cuda/sort/block.cuh"

#include <cuda_pipeline_primitives.h>

#include <cstdint>

namespace stridewise::detail::cuda {

/// Hands the entries of a list to blocks as they become free. The next entry comes into shared
/// memory in the background, and is read from there, so it holds no registers.
template <class Entry>
class work_feed {
 public:
  struct storage {
    Entry entries[2];
    std::uint32_t indices[2];
    std::uint32_t count;
  };

  /// Has a barrier.
  __device__ work_feed(const Entry* list, std::uint32_t count, storage& shared) : shared_(shared) {
    if (claims_tiles()) {
      shared.count = count;
      fetch(list, blockIdx.x);
    }
    advance();
  }

  __device__ bool more() const { return index() < shared_.count; }
  __device__ std::uint32_t index() const { return shared_.indices[slot_]; }
  __device__ const Entry& current() const { return shared_.entries[slot_]; }

  /// Call it once for each entry. `claimed` starts at 0.
  __device__ void claim_next(const Entry* list, std::uint32_t& claimed) const {
    if (claims_tiles()) fetch(list, gridDim.x + atomicAdd(&claimed, 1));
  }

  /// One thread calls `f` with the entry that `claim_next` found, if any.
  template <class Function>
  __device__ void preview(Function f) const {
    if (!claims_tiles() || shared_.indices[slot_ ^ 1] >= shared_.count) return;
    __pipeline_wait_prior(0);
    f(shared_.entries[slot_ ^ 1]);
  }

  /// Has a barrier.
  __device__ void advance() {
    __pipeline_wait_prior(0);
    __syncthreads();
    slot_ ^= 1;
  }

 private:
  __device__ void fetch(const Entry* list, std::uint32_t index) const {
    shared_.indices[slot_ ^ 1] = index;
    if (index >= shared_.count) return;
    auto* to = reinterpret_cast<index_t*>(&shared_.entries[slot_ ^ 1]);
    const auto* from = reinterpret_cast<const index_t*>(&list[index]);
    unrolled<sizeof(Entry) / sizeof(index_t)>(
        [&](int i) { __pipeline_memcpy_async(to + i, from + i, sizeof(index_t)); });
    __pipeline_commit();
  }

  storage& shared_;
  int slot_ = 0;
};

}  // namespace stridewise::detail::cuda
