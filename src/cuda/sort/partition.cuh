#pragma once

#include "cuda/sort/classify.cuh"
#include "cuda/sort/round.cuh"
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
  static constexpr int rows = Tuning::tile_size / warp_threads;
  using share_type = thread_share<items>;

  template <class T>
  __device__ T* staged() {
    return reinterpret_cast<T*>(staged_);
  }

  /// Copies a tile of a settled segment to the output, unless it is there.
  __device__ static void deliver(const sort_round<Tuning>& round, const piece& part) {
    const record_buffer& from = round.source();
    const record_buffer& to = round.state.output;
    if (to.keys.present()) deliver_column<key>(round, part, from.keys, to.keys, 0);
    round.for_each_payload_word([&]<class Word>(Word, int word) {
      deliver_column<Word>(round, part, from.payload, to.payload, word);
    });
  }

  template <class Word>
  __device__ static void deliver_column(const sort_round<Tuning>& round, const piece& part,
                                        const operand& from, const operand& to, int word) {
    if (to.origin.pointer() == from.origin.pointer()) return;
    const share_type share{part.size};
    Word words[items];
    round.load_or_number(from, part, word, words);
    share.store(words, round.template column<Word>(to, part.lane, part.begin, word));
  }

  /// A tile's keys for one bucket: how many, and where in the lane they go.
  struct run_extent {
    int size = 0;
    index_t target = 0;
  };

  __device__ void partition(const sort_round<Tuning>& round, const tile& own, std::uint32_t index) {
    const run_extent run = read_run(round.state, own, index);
    const share_type share{own.where.size};
    code keys[items];
    share.load(
        round.template column<const key>(round.source().keys, own.where.lane, own.where.begin),
        keys);
    if (own.map.table != loaded_table_) load_table(round.state, own.map, table_);
    const bool crowded = lay_out_runs(run);
    if (thread_index() == 0) loaded_table_ = own.map.table;

    const auto write_keys = [&] {
      write_runs(round.template column<key>(round.target().keys, own.where.lane, 0).get(),
                 own.where.size);
    };
    if constexpr (Tuning::stable) {
      const packed_places places = rank_in_order(round, own.map, share, keys);
      places.scatter(keys, staged<key>());
      if (round.state.payload.count == 0) write_keys();
      round.for_each_payload_word([&]<class Word>(Word, int word) {
        Word words[items];
        round.load_or_number(round.source().payload, own.where, word, words);
        if (word == 0) write_keys();  // Here it hides the wait for those loads.
        __syncthreads();
        places.scatter(words, staged<Word>());
        write_runs(round.template column<Word>(round.target().payload, own.where.lane, 0, word),
                   own.where.size);
      });
    } else {
      stage_in_any_order(round, own.map, share, keys, crowded);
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
    return {thread_index() < max_fan_out ? static_cast<int>(through - before) : 0,
            state.chunks[own.chunk].of[bucket].start + before};
  }

  /// Lays the runs out in the staged tile. Ends with a barrier, and says whether one bucket has so
  /// many of the keys that atomics on its cursor would queue.
  __device__ bool lay_out_runs(run_extent run) {
    const int bucket = thread_index();
    if (bucket < rows) heads_[bucket] = 0;
    // One scan finds both where a run starts and how many runs come before it.
    int before = 0;
    block_scan<int>{scan_}.ExclusiveSum(run.size | (run.size > 0 ? 1 << 16 : 0), before);
    const int number = before >> 16;
    const int start = before & 0xffff;

    if (bucket < max_fan_out) cursors_.of[bucket] = start;
    if (bucket == 0) run_before_[0] = -1;
    if (run.size > 0) {
      offsets_.of[number] = run.target - start;
      atomicOr(&heads_[start / warp_threads], 1U << start % warp_threads);
      constexpr int per_warp = warp_threads * items;
#pragma unroll 1
      for (int warp = start / per_warp + 1; warp * per_warp <= start + run.size; ++warp)
        run_before_[warp] = number;
    }
    return __syncthreads_or(run.size > Tuning::tile_size / 4) != 0;
  }

  __device__ void stage_in_any_order(const sort_round<Tuning>& round, const bucket_map& map,
                                     const share_type& share, const code (&keys)[items],
                                     bool crowded) {
    with_classifier(round, map, table_, [&](auto bucket_of) {
      if (!crowded || !share.full()) {
        return share.scatter(
            cursors_, [&](int j) { return bucket_of(keys[j]); }, keys, staged<key>());
      }
      unrolled<items>([&](int j) {
        const std::uint32_t bucket = bucket_of(keys[j]);
        const unsigned peers = peers_of(bucket);
        const int rank = count_before(peers);
        std::uint32_t first = rank == 0 ? atomicAdd(&cursors_.of[bucket], __popc(peers)) : 0;
        first = __shfl_sync(whole_warp, first, __ffs(static_cast<int>(peers)) - 1);
        staged<key>()[first + rank] = static_cast<key>(keys[j]);
      });
    });
  }

  /// Where a thread's items go in the staged tile, two to a register.
  struct packed_places {
    std::uint32_t pairs[items / 2];

    template <class Register, class T>
    __device__ void scatter(const Register (&from)[items], T* to) const {
      unrolled<items / 2>([&](int j) {
        const std::uint32_t pair = opaque(pairs[j]);
        to[pair & 0xffff] = static_cast<T>(from[2 * j]);
        to[pair >> 16] = static_cast<T>(from[2 * j + 1]);
      });
    }
  };

  /// Finds each key's place in the staged tile, keeping the input's order within a bucket.
  __device__ packed_places rank_in_order(const sort_round<Tuning>& round, const bucket_map& map,
                                         const share_type& share, const code (&keys)[items]) {
    // Registers are short, so buckets go four to one, and ranks within the warp two to one.
    std::uint32_t buckets[items / 4]{};
    with_classifier(round, map, table_, [&](auto bucket_of) {
      unrolled<items>([&](int j) {
        // Items that do not exist come last in the last bucket, where they displace nothing.
        buckets[j / 4] |= (bucket_of(keys[j]) | (share.has(j) ? 0 : 0xff)) << j % 4 * 8;
      });
    });
    const auto bucket_at = [&](int j) { return opaque(buckets[j / 4]) >> j % 4 * 8 & 0xff; };

    packed_places places{};
    std::uint16_t* own_counts = warp_counts_[warp_index()].of;
    reinterpret_cast<uint4*>(own_counts)[index_in_warp()] = {};
    unrolled<items>([&](int j) {
      const std::uint32_t bucket = bucket_at(j);
      const unsigned peers = peers_of(bucket);
      __syncwarp();
      const int rank = own_counts[bucket] + count_before(peers);
      __syncwarp();
      if (peers >> index_in_warp() == 1) own_counts[bucket] = static_cast<std::uint16_t>(rank + 1);
      places.pairs[j / 2] = opaque(places.pairs[j / 2] + (rank << j % 2 * 16));
    });
    __syncthreads();

    if (const int bucket = thread_index(); bucket < max_fan_out) {
      std::uint32_t next = cursors_.of[bucket];
#pragma unroll
      for (per_bucket<std::uint16_t>& counts : warp_counts_) {
        const int count = counts.of[bucket];
        counts.of[bucket] = static_cast<std::uint16_t>(next);
        next += count;
      }
    }
    __syncthreads();
    unrolled<items>([&](int j) { places.pairs[j / 2] += own_counts[bucket_at(j)] << j % 2 * 16; });
    return places;
  }

  /// Begins with a barrier. A thread finds the run of each place by counting the heads up to it.
  template <class Pointer>
  __device__ void write_runs(Pointer lane, int size) {
    __syncthreads();
    const share_type share{size};
    const auto* from = staged<std::iter_value_t<Pointer>>() + share.position(0);
    const Pointer to = lane + share.position(0);
    const std::uint32_t* heads = heads_ + warp_index() * items;
    const unsigned up_to_own = whole_warp >> (warp_threads - 1 - index_in_warp());
    const index_t* offsets = offsets_.of + run_before_[warp_index()];
    share.each([&](int j, bool exists) {
      const auto value = from[j * warp_threads];
      const index_t offset = offsets[__popc(heads[j] & up_to_own)];
      if (exists) (to + offset)[j * warp_threads] = value;
      offsets += __popc(heads[j]);
    });
  }

  typename Tuning::item staged_[Tuning::tile_size];
  quantile_table table_;
  int loaded_table_;
  bin_counters<max_fan_out> cursors_;
  alignas(16) per_bucket<std::uint16_t> warp_counts_[Tuning::stable ? block_warps : 1];

  /// Runs are numbered from 0, skipping empty buckets. A bit marks the place where each starts.
  alignas(16) std::uint32_t heads_[rows];
  int run_before_[block_warps + 1];  ///< The run that holds the place before each warp's first.
  per_bucket<index_t> offsets_;      ///< From a run's places in the tile to those in the lane.

  typename block_scan<int>::TempStorage scan_;
  work_feed<tile>::storage feed_;
};

}  // namespace stridewise::detail::cuda
