#pragma once

#include "cuda/sort/classify.cuh"
#include "cuda/sort/peers.cuh"
#include "cuda/sort/round.cuh"
#include "cuda/sort/staged_tile.cuh"
#include "cuda/sort/striped_items.cuh"
#include "cuda/sort/work_feed.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The fourth step: groups each tile by bucket in shared memory, and writes each group as one run.
template <class Tuning>
class partition_step {
 public:
  __device__ void run(const sort_round<Tuning>& round) {
    const sort_state& state = round.state;
    if (thread_index() == 0) loaded_table_ = -1;
    for (work_feed<tile> feed{state.tiles, round.tile_count(), feed_}; feed.more();
         feed.advance()) {
      const tile& own = feed.current();
      own.settled ? deliver(round, own.where) : partition(round, own, feed.index());
      // As late as can be: the closer in time that neighbouring tiles write, the more of their
      // partly written cache lines the L2 cache can join.
      feed.claim_next(state.tiles, round.counters().tiles_claimed);
    }
  }

 private:
  using key = typename Tuning::key;
  using code = typename Tuning::code;
  static constexpr int items = Tuning::tile_items;
  using striped_type = striped_items<items>;
  using packed_places = packed<items, 16>;

  /// Copies a tile of a settled segment to the output, unless it is there.
  __device__ static void deliver(const sort_round<Tuning>& round, const lane_range& part) {
    const record_buffer& from = round.source();
    const record_buffer& to = round.state.output;
    if (to.keys.present()) deliver_column<key>(round, part, from.keys, to.keys, 0);
    round.for_each_payload_word([&]<class Word>(Word, int word) {
      deliver_column<Word>(round, part, from.payload, to.payload, word);
    });
  }

  template <class Word>
  __device__ static void deliver_column(const sort_round<Tuning>& round, const lane_range& part,
                                        const operand& from, const operand& to, int word) {
    if (to.origin.pointer() == from.origin.pointer()) return;
    const striped_type striped{part.size};
    Word words[items];
    round.load_or_number(from, part, word, words);
    striped.store(words, round.template column<Word>(to, part.lane, part.begin, word));
  }

  /// A tile's keys for one bucket: how many, and where in the lane they go.
  struct run_extent {
    int size = 0;
    index_t target = 0;
  };

  __device__ void partition(const sort_round<Tuning>& round, const tile& own, std::uint32_t index) {
    const run_extent run = read_run(round.state, own, index);
    const striped_type striped{own.where.size};
    code keys[items];
    striped.load(round.source_keys(own.where), keys);
    if (thread_index() == 0) round.prefetch_payload(own.where);
    if (own.map.table != loaded_table_) load_table(round.state, own.map, table_);
    staged_.runs.direct(staged_.lay_out(run.size), run.target);
    const bool crowded = staged_.is_crowded(run.size);
    if (thread_index() == 0) loaded_table_ = own.map.table;

    const auto write_keys = [&] {
      write_runs(round.template column<key>(round.target().keys, own.where.lane, 0),
                 own.where.size);
    };
    if constexpr (Tuning::stable) {
      const packed_places places = rank_in_order(round, own.map, striped, keys);
      places.scatter(keys, staged_.template as<key>());
      if (round.state.payload.count == 0) write_keys();
      round.for_each_payload_word([&]<class Word>(Word, int word) {
        Word words[items];
        round.load_or_number(round.source().payload, own.where, word, words);
        if (word == 0) write_keys();  // Here it hides the wait for those loads.
        __syncthreads();
        places.scatter(words, staged_.template as<Word>());
        write_runs(round.template column<Word>(round.target().payload, own.where.lane, 0, word),
                   own.where.size);
      });
    } else {
      with_classifier(round, own.map, table_, [&](auto bucket_of) {
        staged_.stage_in_any_order(
            striped, [&](int j) { return bucket_of(keys[j]); }, keys, crowded);
      });
      write_keys();
    }
  }

  /// Each of the first threads reads the run of one bucket.
  __device__ static run_extent read_run(const sort_state& state, const tile& own,
                                        std::uint32_t index) {
    // Every thread loads something, because a branch here would make the keys wait for the result.
    const int bucket = thread_index() % max_fan_out;
    const std::uint32_t through = state.tile_counts[index].of[bucket];
    const std::uint32_t previous =
        state.tile_counts[own.opens_chunk ? index : index - 1].of[bucket];
    const std::uint32_t before = own.opens_chunk ? 0 : previous;
    return {has_bucket() ? static_cast<int>(through - before) : 0,
            state.chunks[own.chunk].of[bucket].start + before};
  }

  /// Finds each key's place in the staged tile, keeping the input's order within a bucket.
  __device__ packed_places rank_in_order(const sort_round<Tuning>& round, const bucket_map& map,
                                         const striped_type& striped, const code (&keys)[items]) {
    packed<items, 8> buckets;
    with_classifier(round, map, table_, [&](auto bucket_of) {
      // Items that do not exist come last in the last bucket, where they displace nothing.
      unrolled<items>(
          [&](int j) { buckets.add(j, bucket_of(keys[j]) | (striped.has(j) ? 0 : 0xff)); });
    });

    packed_places places;
    std::uint16_t* own_counts = warp_counts_[warp_index()].of;
    reinterpret_cast<uint4*>(own_counts)[index_in_warp()] = {};
    unrolled<items>([&](int j) { places.add(j, take_in_order(own_counts, buckets[j])); });
    __syncthreads();

    if (const int bucket = thread_index(); bucket < max_fan_out) {
      std::uint32_t next = staged_.cursors.of[bucket];
#pragma unroll
      for (per_bucket<std::uint16_t>& counts : warp_counts_) {
        const int count = counts.of[bucket];
        counts.of[bucket] = static_cast<std::uint16_t>(next);
        next += count;
      }
    }
    __syncthreads();
    unrolled<items>([&](int j) { places.add(j, own_counts[buckets[j]]); });
    return places;
  }

  /// Begins with a barrier.
  template <class T>
  __device__ void write_runs(strided_ptr<T> lane, int size) {
    __syncthreads();
    staged_.runs.write(staged_.template as<T>(), size, lane);
  }

  staged_tile<Tuning> staged_;
  quantile_table table_;
  int loaded_table_;
  alignas(16) per_bucket<std::uint16_t> warp_counts_[Tuning::stable ? block_warps : 1];
  work_feed<tile>::storage feed_;
};

}  // namespace stridewise::detail::cuda
