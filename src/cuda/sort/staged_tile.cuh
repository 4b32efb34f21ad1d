#pragma once

#include "cuda/sort/block.cuh"
#include "cuda/sort/peers.cuh"
#include "cuda/sort/runs.cuh"
#include "cuda/sort/striped_items.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// A tile on its way through shared memory, where it is grouped by bucket.
template <class Tuning>
struct staged_tile {
  using key = typename Tuning::key;
  using code = typename Tuning::code;
  static constexpr int items = Tuning::tile_items;
  using runs_type = staged_runs<block_threads, index_t>;

  template <class T>
  __device__ T* as() {
    return reinterpret_cast<T*>(elements);
  }

  /// Each thread brings the size of its bucket, or 0. Has a barrier, and another must follow.
  __device__ typename runs_type::extent lay_out(int size) {
    const auto run = runs.lay_out(size);
    if (has_bucket()) cursors.of[thread_index()] = run.start;
    return run;
  }

  /// A barrier that says whether one bucket has so many keys that atomics on its cursor would
  /// queue.
  __device__ static bool is_crowded(int size) {
    return __syncthreads_or(size > Tuning::tile_size / 4) != 0;
  }

  template <class BucketOf>
  __device__ void stage_in_any_order(const striped_items<items>& striped, BucketOf bucket_of,
                                     const code (&keys)[items], bool crowded) {
    if (!crowded || !striped.full()) return striped.scatter(cursors, bucket_of, keys, as<key>());
    unrolled<items>([&](int j) {
      const std::uint32_t bucket = bucket_of(j);
      const unsigned peers = peers_of(bucket);
      const int rank = count_before(peers);
      std::uint32_t first = rank == 0 ? atomicAdd(&cursors.of[bucket], __popc(peers)) : 0;
      first = __shfl_sync(whole_warp, first, __ffs(static_cast<int>(peers)) - 1);
      as<key>()[first + rank] = static_cast<key>(keys[j]);
    });
  }

  typename Tuning::item elements[Tuning::tile_size];
  bin_counters<max_fan_out> cursors;
  runs_type runs;
};

}  // namespace stridewise::detail::cuda
