#pragma once

#include "cuda/sort/classify.cuh"
#include "cuda/sort/round.cuh"
#include "cuda/sort/striped_items.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The second step: cuts segments into tiles, and counts the keys that each tile has for each
/// bucket. Knowing that in advance lets the partition be stable with no block waiting for another.
template <class Tuning>
class count_step {
 public:
  __device__ void run(const sort_round<Tuning>& round) {
    const std::uint32_t per_block = round.tiles_per_block();
    const std::uint32_t end = min((blockIdx.x + 1) * per_block, round.tile_count());
    std::uint32_t begin = blockIdx.x * per_block;
    if (begin >= end) return;
    for (std::uint32_t index = find_segment(round, begin); begin < end; ++index) {
      const segment& owner = round.segments()[index];
      const std::uint32_t chunk_end = min(end, owner.first_tile + round.tiles_in(owner.size));
      list_tiles(round, owner, blockIdx.x + index, begin, chunk_end);
      if (!owner.settled) count_chunk(round, owner, blockIdx.x + index, begin, chunk_end);
      begin = chunk_end;
    }
  }

 private:
  __device__ static std::uint32_t find_segment(const sort_round<Tuning>& round,
                                               std::uint32_t tile) {
    const segment* segments = round.segments();
    return first_where(1, static_cast<int>(round.segment_count()),
                       [&](int i) { return segments[i].first_tile > tile; }) -
           1;
  }

  __device__ static void list_tiles(const sort_round<Tuning>& round, const segment& owner,
                                    std::uint32_t chunk, std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t index = begin + thread_index(); index < end; index += block_threads) {
      const index_t offset = index_t{index - owner.first_tile} * Tuning::tile_size;
      const lane_range where{owner.lane, owner.begin + offset,
                             tile_size_within(owner.size - offset), owner.gap};
      round.state.tiles[index] = {where, owner.map, chunk, index == begin, owner.settled};
    }
  }

  __device__ static int tile_size_within(index_t left) {
    return static_cast<int>(min(left, index_t{Tuning::tile_size}));
  }

  __device__ void count_chunk(const sort_round<Tuning>& round, const segment& owner,
                              std::uint32_t chunk, std::uint32_t begin, std::uint32_t end) {
    const sort_state& state = round.state;
    const bucket_map map = owner.map;
    const int bucket = thread_index();
    if (bucket < max_fan_out) counts_.of[bucket] = 0;
    load_table(state, map, table_);

    const index_t offset = index_t{begin - owner.first_tile} * Tuning::tile_size;
    auto from = round.source_keys(owner) + offset;
    index_t left = owner.size - offset;
    for (std::uint32_t index = begin; index < end; ++index) {
      const striped_items<Tuning::tile_items> striped{tile_size_within(left)};
      typename Tuning::code keys[Tuning::tile_items];
      striped.load(from, keys);
      from += Tuning::tile_size;
      left -= Tuning::tile_size;
      __syncthreads();
      with_classifier(round, map, table_, [&](auto bucket_of) {
        striped.count(counts_, [&](int j) { return bucket_of(keys[j]); });
      });
      __syncthreads();
      if (bucket < max_fan_out) state.tile_counts[index].of[bucket] = counts_.of[bucket];
    }
    chunk_count::counts counted{0, bucket < max_fan_out ? counts_.of[bucket] : 0};
    block_scan<std::uint32_t>{scan_}.ExclusiveSum(counted.size, counted.before);
    if (bucket < max_fan_out) state.chunks[chunk].of[bucket].counted = counted;
  }

  quantile_table table_;
  bin_counters<max_fan_out> counts_;
  typename block_scan<std::uint32_t>::TempStorage scan_;
};

}  // namespace stridewise::detail::cuda
