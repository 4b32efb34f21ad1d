// Compiled once for each key width; the build names the type as STRIDEWISE_KEY.

#include "cuda/sort/count.cuh"
#include "cuda/sort/estimated_round.cuh"
#include "cuda/sort/finish.cuh"
#include "cuda/sort/long_sorter.hpp"
#include "cuda/sort/partition.cuh"
#include "cuda/sort/place.cuh"
#include "cuda/sort/plan.cuh"
#include "cuda/sort/presorted.cuh"

#include <cooperative_groups.h>

#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

/// Each step is a class whose members are its shared memory.
template <class Tuning>
union shared_storage {
  plan_step<Tuning> plan;
  count_step<Tuning> count;
  place_step<Tuning> place;
  partition_step<Tuning> partition;
  estimated_round<Tuning> estimated;
  finish_step<Tuning> finish;
};

/// A whole sort. Only the device learns how many rounds the keys need, so the loop runs here.
template <class Tuning>
__global__ void __launch_bounds__(block_threads, blocks_per_processor)
    sort_kernel(const __grid_constant__ sort_state state) {
  auto& steps = *reinterpret_cast<shared_storage<Tuning>*>(shared_memory);
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();

  for (int number = 0;; ++number) {
    const sort_round<Tuning> round{state, number};
    steps.finish.run(round);
    if (round.segment_count() == 0) return;

    if (grid.thread_rank() == 0) {
      if (!round.listed()) round.counters() = {};
      round.next().counters() = {};
    }
    const bool estimated = Tuning::may_be_estimated && number == 0 && state.estimated != nullptr;
    if (estimated) steps.estimated.prepare(*state.estimated);
    __syncthreads();
    steps.plan.run(round);
    grid.sync();
    if (number == 0 && state.choice != nullptr) {
      if (state.choice->looks_presorted) compare_neighbours(round, *state.choice);
      if (state.choice->declines()) return;
    }
    if (estimated) {
      steps.estimated.run(round);
    } else {
      steps.count.run(round);
      grid.sync();
      steps.place.run(round);
      grid.sync();
      steps.partition.run(round);
    }
    grid.sync();
  }
}

template <class Tuning>
sort_kernel_info describe() {
  return {{reinterpret_cast<const void*>(&sort_kernel<Tuning>), block_threads,
           sizeof(shared_storage<Tuning>)},
          Tuning::tile_size,
          Tuning::bucket_capacity,
          Tuning::may_be_estimated};
}

template <class Key, bool Stable>
sort_kernel_info describe_within(int shared_limit) {
  using compact = sort_tuning<Key, Stable, footprint::compact>;
  static_assert(sizeof(shared_storage<compact>) <= 64 << 10);
  const sort_kernel_info full = describe<sort_tuning<Key, Stable>>();
  return full.shared_bytes <= shared_limit ? full : describe<compact>();
}

}  // namespace

template <class Key>
sort_kernel_info describe_sort_kernel(bool stable, int shared_limit) {
  return stable ? describe_within<Key, true>(shared_limit)
                : describe_within<Key, false>(shared_limit);
}

template sort_kernel_info describe_sort_kernel<STRIDEWISE_KEY>(bool stable, int shared_limit);

}  // namespace stridewise::detail::cuda
