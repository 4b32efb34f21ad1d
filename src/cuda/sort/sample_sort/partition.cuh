#pragma once

#include "cuda/block/match_rank.cuh"
#include "cuda/block/staged_tile.cuh"
#include "cuda/sort/copy_records.cuh"
#include "cuda/sort/sample_sort/classify.cuh"
#include "cuda/sort/sample_sort/gather.cuh"
#include "cuda/sort/sample_sort/presorted.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The second step of a round: groups each tile by bucket in shared memory, writes it whole, and
/// notes where each bucket's run starts. No tile needs to know anything of another.
template <class Code, bool Stable, int Items>
class partition_step {
 public:
  __device__ __forceinline__ void run(const sort_round& round) {
    const auto fetch = [&](std::uint32_t index, block_task& task) {
      fetch_task(round, index, target_buffer, task);
    };
    const key_trend trend = load_trend(round);
    queue_.start(task_count(round), fetch);
    if (const lane_order order = order_of_lane(round, trend); order != lane_order::mixed) {
      return copy_records(round.buffers[input_buffer], round.buffers[output_buffer], round.length,
                          round.codec.key_size, round.payload, order == lane_order::reversed);
    }
    while (queue_.advance()) {
      const block_task& tile = queue_.current();
      start_loading_classifier(round, tile);
      typename gather_type::far_places far;
      gather_type gather{round, tile, index_, far};
      gather.find();
      Code keys[Items]{};
      if (moves_keys(round, tile)) gather.load_keys(keys);
      queue_.take_next(&round.own.counters->tasks_taken, fetch);
      if constexpr (Stable) {
        partition_in_order(round, tile, gather, keys);
      } else {
        partition_keys_alone(round, tile, keys);
      }
    }
  }

 private:
  using gather_type = record_gather<Items>;

  /// Tied keys are written from their code in the end, if that tells them.
  __device__ static bool moves_keys(const sort_round& round, const block_task& tile) {
    return !Stable || !tile.tied || (tile.from.may_tie && round.writes_keys);
  }

  __device__ __forceinline__ void partition_keys_alone(const sort_round& round,
                                                       const block_task& tile,
                                                       Code (&keys)[Items]) {
    const striped_items<Items> striped{tile.size};
    own_cursors() = {};
    await_classifier();
    const auto buckets = find_buckets<8>(round, tile, keys);
    const auto cursor_of = [&, own = index_in_warp() % copies](int j) {
      return buckets[j] * copies + own;
    };
    striped.count(cursors_, cursor_of);
    turn_counts_into_cursors(round, tile);

    const staged_tile staged{room(), tile.target.keys};
    with_unsigned_in<Code>(round.codec.key_size, [&]<class Key>(Key) {
      striped.scatter(cursors_, cursor_of, [&](int j) { return keys[j]; }, staged.as<Key>());
    });
    __syncthreads();
    staged.write(tile.size * round.codec.key_size);
  }

  __device__ __forceinline__ void partition_in_order(const sort_round& round,
                                                     const block_task& tile,
                                                     const gather_type& gather,
                                                     Code (&keys)[Items]) {
    const striped_items<Items> striped{tile.size};
    await_classifier();
    std::uint32_t places[Items];
    rank_in_order(round, tile, find_buckets<sizeof(Code) == 8 ? 8 : 32>(round, tile, keys), places);

    const staged_tile staged_keys{room(), tile.target.keys};
    if (moves_keys(round, tile) && !striped.idle()) {
      with_unsigned_in<Code>(round.codec.key_size, [&]<class Key>(Key) {
        unrolled<Items>(
            [&](int j) { staged_keys.as<Key>()[places[j]] = static_cast<Key>(keys[j]); });
      });
    }
    with_register_for(static_cast<int>(round.payload.size), [&]<class Register>(Register) {
      move_payload<Register>(round, tile, gather, places, [&] {
        if (moves_keys(round, tile)) staged_keys.write(tile.size * round.codec.key_size);
      });
    });
  }

  static constexpr int classifier_threads = sizeof(classifier<Code>) / sizeof(uint4);

  __device__ void start_loading_classifier(const sort_round& round, const block_task& tile) {
    const auto* from = reinterpret_cast<const uint4*>(&buckets_of<Code>(round, tile.segment).map);
    if (thread_index() < classifier_threads) {
      start_copy(reinterpret_cast<uint4*>(&map_) + thread_index(), from + thread_index());
    }
  }
  __device__ static void await_classifier() {
    if (thread_index() < classifier_threads) await_copies();
    __syncthreads();
  }

  /// Also encodes the keys.
  template <int Bits>
  __device__ packed<Items, Bits> find_buckets(const sort_round& round, const block_task& tile,
                                              Code (&keys)[Items]) const {
    packed<Items, Bits> buckets;
    if (striped_items<Items>{tile.size}.idle()) return buckets;
    encode_if_input(round, tile.from, keys);
    const bool saw_ties = classify(map_, round.codec, Stable && tile.from.may_tie, keys,
                                   [&](int j, std::uint32_t bucket) { buckets.set(j, bucket); });
    if (saw_ties) buckets_of<Code>(round, tile.segment).has_ties = true;
    return buckets;
  }

  /// Finds each record's place in the tile. Those of a bucket keep their order.
  template <class Buckets>
  __device__ void rank_in_order(const sort_round& round, const block_task& tile,
                                const Buckets& buckets, std::uint32_t (&places)[Items]) {
    const striped_items<Items> striped{tile.size};
    if (map_.buckets == 1) return striped.number(0, places);
    unrolled<Items>([&](int j) { places[j] = buckets[j]; });
    ranks_.run<1>(striped, places, bit_width(map_.buckets - 1U));
    if (const int bucket = thread_index(); bucket <= map_.buckets) {
      note_run(round, tile, bucket,
               bucket < map_.buckets ? min(ranks_.start_of(bucket), tile.size) : tile.size);
    }
  }

  /// The payload's first word is on its way while the block can `write_keys()`.
  template <class Register, class Function>
  __device__ void move_payload(const sort_round& round, const block_task& tile,
                               const gather_type& gather, const std::uint32_t (&places)[Items],
                               Function write_keys) {
    const auto size = static_cast<int>(round.payload.bytes());
    const staged_tile staged{room(), tile.target.payload};
    packed<Items, sizeof(Register) == 8 ? 16 : 32> kept;
    unrolled<Items>([&](int j) { kept.set(j, places[j]); });
#pragma unroll 1
    for (int word = 0;; ++word) {
      const record_column column{word, 0, round.payload};
      Register words[Items]{};
      if (size > 0) gather.load(column, words);
      if (word == 0) {
        __syncthreads();
        write_keys();
        if (size == 0) return;
        __syncthreads();
      }
      if (!striped_items<Items>{tile.size}.idle()) {
        with_unsigned_in<Register>(column.size, [&]<class Word>(Word) {
          Word* const first = staged.as<Word>() + word;
          unrolled<Items>(
              [&](int j) { *add_bytes(first, kept[j] * size) = static_cast<Word>(words[j]); });
        });
      }
      if (sizeof(Register) == 8 || word + 1 == round.payload.count) break;
    }
    __syncthreads();
    staged.write(tile.size * size);
  }

  // Keys alone need not keep their order, so atomics can give them their places. Each bucket has
  // several cursors, so that the threads of a warp seldom meet at one, or in one bank.
  static constexpr int copies = Items / 2;
  static constexpr int threads_per_bucket = block_threads / max_buckets;
  struct alignas(copies < 8 ? 2 * copies : 16) some_cursors {
    std::uint32_t of[copies / threads_per_bucket];
  };
  __device__ some_cursors& own_cursors() {
    return reinterpret_cast<some_cursors*>(cursors_.of)[thread_index()];
  }

  /// Begins and ends with a barrier.
  __device__ void turn_counts_into_cursors(const sort_round& round, const block_task& tile) {
    __syncthreads();
    std::uint32_t next = 0;
    for (const some_cursors counts = own_cursors(); const std::uint32_t count : counts.of)
      next += count;
    next = sum_(next).before;
    const int bucket = thread_index() / threads_per_bucket;
    if (thread_index() % threads_per_bucket == 0 && bucket < map_.buckets)
      note_run(round, tile, bucket, static_cast<int>(next));
    if (thread_index() == 1) note_run(round, tile, map_.buckets, tile.size);
    some_cursors cursors = own_cursors();
    for (std::uint32_t& cursor : cursors.of) {
      next += cursor;
      cursor = next - cursor;
    }
    own_cursors() = cursors;
    __syncthreads();
  }

  __device__ void note_run(const sort_round& round, const block_task& tile, int bucket,
                           int start) const {
    round.target_runs.start(tile.tile, bucket) = static_cast<std::uint16_t>(start);
    if (start > 0 && bucket < map_.buckets) {
      atomicAdd(&buckets_of<Code>(round, tile.segment).starts[bucket], start);
    }
  }

  /// For the staged tile. It follows the members, and a launch makes it as large as the records
  /// need.
  __device__ std::byte* room() { return reinterpret_cast<std::byte*>(this + 1); }

  work_queue<block_task> queue_;
  classifier<Code> map_;
  run_index<Items> index_;
  union {
    match_rank ranks_;
    bin_counters<Stable ? 0 : max_buckets * copies> cursors_;
  };
  prefix_sum<> sum_;
};

}  // namespace stridewise::detail::cuda
