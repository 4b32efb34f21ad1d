#pragma once

#include "cuda/sort/classify.cuh"
#include "cuda/sort/round.cuh"
#include "cuda/sort/staged_tile.cuh"
#include "cuda/sort/striped_items.cuh"

#include <cooperative_groups.h>

#include <cstdint>

namespace stridewise::detail::cuda {

/// Stands in for the count, place and partition steps of a first round over keys alone, and saves a
/// read of them. Each bucket gets the room that a sample suggests and some more, and tiles claim
/// their parts of it as they come. That counts the keys, so if a bucket overflows, a second attempt
/// has the right room.
template <class Tuning>
class estimated_round {
 public:
  /// A grid barrier must pass before `run`.
  __device__ static void prepare(estimated_counters& counters) {
    if (blockIdx.x != 0 || !has_bucket()) return;
    for (auto& sizes : counters.sizes) sizes.of[thread_index()] = 0;
    if (thread_index() < 2) counters.tiles_claimed[thread_index()] = 0;
  }

  __device__ void run(const sort_round<Tuning>& round) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    const estimated_counters& counters = *round.state.estimated;
    if (thread_index() == 0) {
      lane_ = round.segments()[0];
      seed_ = static_cast<std::uint32_t>(clock64());
    }
    if (has_bucket()) sizes_.of[thread_index()] = 0;
    __syncthreads();
    load_table(round.state, lane_.map, table_);
    __syncthreads();
    count_sample(round);
    grid.sync();

    std::uint32_t size = has_bucket() ? room_for(counters.sizes[0].of[thread_index()]) : 0;
    for (int attempt = 0;; ++attempt) {
      lay_out_rooms(size, attempt);
      while (tile_ < round.tile_count()) move_tile(round);
      grid.sync();
      size = has_bucket() ? counters.sizes[attempt + 1].of[thread_index()] : 0;
      if (__syncthreads_or(has_bucket() && size > own_room()) == 0) break;
    }
    if (blockIdx.x == 0) list_buckets(round.next(), size);
  }

 private:
  using key = typename Tuning::key;
  using code = typename Tuning::code;
  static constexpr int items = Tuning::tile_items;

  __device__ std::uint32_t own_room() const {
    return starts_[thread_index() + 1] - starts_[thread_index()];
  }

  /// `estimated_slack` bounds the sum of these.
  __device__ static std::uint32_t room_for(std::uint32_t sampled) {
    const float deviations = estimated_deviations * sqrtf(static_cast<float>(sampled));
    return estimated_rate * (sampled + static_cast<std::uint32_t>(deviations) + estimated_margin);
  }

  /// The sample is one group, at a random place, from each stratum of `estimated_rate` groups.
  __device__ void count_sample(const sort_round<Tuning>& round) {
    const auto size = static_cast<std::uint32_t>(lane_.size);
    const auto keys = round.source_keys(lane_);
    const std::uint32_t step = gridDim.x * block_threads;
    const auto position_of = [&](std::uint32_t sample) {
      const std::uint32_t stratum = sample / estimated_group;
      const std::uint32_t group = __umulhi((stratum ^ seed_) * 0x9e3779b1, estimated_rate);
      return (stratum * estimated_rate + group) * estimated_group + sample % estimated_group;
    };
    for (std::uint32_t first = blockIdx.x * block_threads + thread_index();
         first < size / estimated_rate + estimated_group; first += sample_items * step) {
      code sample[sample_items];
      unrolled<sample_items>(
          [&](int j) { sample[j] = keys[min(position_of(first + j * step), size - 1)]; });
      with_classifier(round, lane_.map, table_, [&](auto bucket_of) {
        unrolled<sample_items>([&](int j) {
          sizes_.bump(bucket_of(sample[j]), position_of(first + j * step) < size);
        });
      });
    }
    __syncthreads();
    if (has_bucket()) atomicAdd(&round.state.estimated->sizes[0].of[thread_index()], take_size());
  }

  __device__ std::uint32_t take_size() {
    const std::uint32_t size = sizes_.of[thread_index()];
    sizes_.of[thread_index()] = 0;
    return size;
  }

  /// Ends with a barrier.
  __device__ void lay_out_rooms(std::uint32_t room, int attempt) {
    std::uint32_t start = 0;
    block_scan<std::uint32_t>{scan_}.ExclusiveSum(room, start);
    if (thread_index() <= max_fan_out) starts_[thread_index()] = start;
    if (thread_index() == 0) {
      attempt_ = attempt;
      tile_ = blockIdx.x;
    }
    __syncthreads();
  }

  /// Beyond the lane, its size is 0 or less.
  __device__ lane_range own_range() const {
    const index_t begin = index_t{tile_} * Tuning::tile_size;
    return {0, begin, static_cast<int>(min(lane_.size - begin, index_t{Tuning::tile_size}))};
  }

  __device__ void move_tile(const sort_round<Tuning>& round) {
    estimated_counters& counters = *round.state.estimated;
    const int size = own_range().size;
    const striped_items<items> striped{size};
    code keys[items];
    striped.load(round.source_keys(own_range()), keys);
    packed<items, 8> buckets;
    with_classifier(round, lane_.map, table_, [&](auto bucket_of) {
      unrolled<items>([&](int j) { buckets.set_byte(j, bucket_of(keys[j])); });
    });
    const auto bucket_of = [&](int j) { return buckets[j]; };
    striped.count(sizes_, bucket_of);
    __syncthreads();

    // Staging the keys hides the wait for these atomics.
    const int own = has_bucket() ? static_cast<int>(take_size()) : 0;
    std::uint32_t claim = 0;
    if (own > 0) claim = atomicAdd(&counters.sizes[attempt_ + 1].of[thread_index()], own);
    if (claims_tiles()) claim = atomicAdd(&counters.tiles_claimed[attempt_], 1);
    const auto extent = staged_.lay_out(own);
    if (has_bucket()) extents_.of[thread_index()] = extent;
    staged_.stage_in_any_order(striped, bucket_of, keys, staged_.is_crowded(own));

    bool overflows = false;
    if (has_bucket()) {
      const auto run = extents_.of[thread_index()];
      staged_.runs.direct(run, starts_[thread_index()] + claim);
      overflows = claim + run.size > own_room();
    }
    if (claims_tiles()) {
      tile_ = gridDim.x + claim;
      round.prefetch_keys(own_range());
    }
    if (__syncthreads_or(overflows) != 0) return;
    staged_.runs.write(staged_.template as<key>(), size,
                       round.template column<key>(round.target().keys, 0, 0));
  }

  __device__ void list_buckets(const sort_round<Tuning>& next, std::uint32_t size) {
    std::uint32_t begin = 0;
    block_scan<std::uint32_t>{scan_}.ExclusiveSum(size, begin);
    if (size == 0) return;
    const auto gap = static_cast<int>(starts_[thread_index()] - begin);
    if (size <= Tuning::bucket_capacity)
      return next.list(lane_range{0, begin, static_cast<int>(size), gap});
    next.list(segment{0, begin, size, 0, holds_one_code<key>(lane_.map, thread_index()), {}, gap});
  }

  staged_tile<Tuning> staged_;
  quantile_table table_;
  bin_counters<max_fan_out> sizes_;        ///< In the sample, or in the tile.
  std::uint32_t starts_[max_fan_out + 1];  ///< Of the rooms.
  per_bucket<typename staged_tile<Tuning>::runs_type::extent> extents_;
  typename block_scan<std::uint32_t>::TempStorage scan_;

  // Registers are short, so these are read from shared memory whenever they are needed.
  segment lane_;
  std::uint32_t seed_;
  int attempt_;
  std::uint32_t tile_;
};

}  // namespace stridewise::detail::cuda
