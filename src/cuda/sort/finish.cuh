#pragma once

#include "cuda/sort/block_sort.cuh"
#include "cuda/sort/bounds.cuh"
#include "cuda/sort/round.cuh"
#include "cuda/sort/striped_items.cuh"
#include "cuda/sort/work_feed.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The last step for every key: one block sorts its bucket on chip and writes it to the output.
template <class Tuning>
class finish_step {
 public:
  __device__ void run(const sort_round<Tuning>& round) {
    const sort_state& state = round.state;
    const bool listed = round.listed();
    work_feed<lane_range> feed{state.buckets, listed ? round.counters().buckets : 0, feed_};
    index_t lane = round.lanes_are_short() ? blockIdx.x : state.shape.count;
    for (; listed ? feed.more() : lane < state.shape.count; feed.advance(), lane += gridDim.x) {
      if (!listed) {
        if (thread_index() == 0) lane_ = {lane, 0, static_cast<int>(state.shape.length)};
        __syncthreads();
      }
      const lane_range& bucket = listed ? feed.current() : lane_;
      const striped_items<window> striped{bucket.size};
      item items[window];
      striped.load(round.source_keys(bucket), items);
      if (listed) feed.claim_next(state.buckets, round.counters().buckets_claimed);
      sorter_.prepare();
      if (!state.keys_are_codes && !striped.idle()) {
        unrolled<window>([&](int j) { items[j] = round.code_of(static_cast<code>(items[j])); });
      }
      bounds<code> range;
      striped.each([&](int j, bool exists) {
        if (exists) range.include(static_cast<code>(items[j]));
      });
      range = range.over_block(bounds_);
      if (listed) feed.preview([&](const lane_range& next) { round.prefetch_keys(next); });

      if constexpr (Tuning::stable) {
        find_order(round, bucket, items, range);
        move_records(round, bucket);
      } else {
        sorter_.sort(items, bucket.size, range);
        write_keys(round, bucket);
      }
    }
  }

 private:
  using key = typename Tuning::key;
  using code = typename Tuning::code;
  using item = typename Tuning::item;
  static constexpr int window = Tuning::window;
  static constexpr int position_bits = 14;
  static constexpr item position_mask = (1 << position_bits) - 1;
  static_assert(Tuning::bucket_capacity <= position_mask);

  __device__ void write_keys(const sort_round<Tuning>& round, const lane_range& bucket) {
    const auto order = round.state.order.template as<key>();
    const auto to = round.template column<key>(round.state.output.keys, bucket.lane, bucket.begin);
    // A store to part of a sector has to wait for the rest of it.
    if (to.byte_stride() != sizeof(key)) prefetch_by_block(to, bucket.size);
    const auto code_at = [&](int i) { return static_cast<key>(sorter_.sorted()[i]); };
    if (round.state.keys_are_codes) return store_by_block(to, bucket.size, code_at);
    store_by_block(to, bucket.size, [&](int i) { return order.decode(code_at(i)); });
  }

  /// Sorts each code together with its position, which breaks ties. A code too wide for that
  /// loses its lowest bits; if they turn out to matter, a second sort puts them right.
  __device__ void find_order(const sort_round<Tuning>& round, const lane_range& bucket,
                             item (&items)[window], bounds<code> codes) {
    const striped_items<window> striped{bucket.size};
    const item span = codes.highest - codes.lowest;
    int dropped = sizeof(code) == 8 ? max(position_bits - leading_zeros(span), 0) : 0;
    unrolled<window>([&](int j) {
      items[j] = (items[j] - codes.lowest) >> dropped << position_bits | striped.position(j);
    });
    bounds<item> range{0, span >> dropped << position_bits | position_mask};

    const auto keys = round.source_keys(bucket);
    const auto lowest_bits = [&](item sorted) {
      return (round.code_of(keys[sorted & position_mask]) - codes.lowest) & position_mask;
    };
    for (;; dropped = 0) {
      sorter_.sort(items, bucket.size, range);
      if (dropped == 0 || !ties_are_out_of_order(bucket.size, lowest_bits)) return;
      // Where a run of ties starts takes the place of the bits that they share.
      find_run_starts(bucket.size);
      unrolled<window>([&](int j) {
        const int i = min(striped.position(j), bucket.size - 1);
        const item sorted = sorter_.sorted()[i];
        const item refined = item{sorter_.workspace()[i]} << position_bits | lowest_bits(sorted);
        items[j] = refined << position_bits | (sorted & position_mask);
      });
      range = {0, static_cast<item>(bucket.size) << position_bits << position_bits};
      __syncthreads();
      sorter_.prepare();
      __syncthreads();
    }
  }

  template <class Function>
  __device__ bool ties_are_out_of_order(int size, Function lowest_bits) {
    bool found = false;
    for (int i = thread_index() + 1; i < size; i += block_threads) {
      const item before = sorter_.sorted()[i - 1];
      const item own = sorter_.sorted()[i];
      if ((before ^ own) <= position_mask) found |= lowest_bits(before) > lowest_bits(own);
    }
    return __syncthreads_or(found) != 0;
  }

  __device__ void find_run_starts(int size) {
    for (int i = thread_index(); i < size; i += block_threads) {
      const item least = sorter_.sorted()[i] & ~position_mask;
      const int start =
          first_where(0, i, [&](int other) { return sorter_.sorted()[other] >= least; });
      sorter_.workspace()[i] = static_cast<std::uint16_t>(start);
    }
    __syncthreads();
  }

  /// Moves the keys' own bits and their payloads into the order found.
  __device__ void move_records(const sort_round<Tuning>& round, const lane_range& bucket) {
#pragma unroll 4
    for (int i = thread_index(); i < bucket.size; i += block_threads) {
      sorter_.workspace()[i] = static_cast<std::uint16_t>(sorter_.sorted()[i] & position_mask);
    }
    const record_buffer& from = round.source();
    const record_buffer& to = round.state.output;
    if (to.keys.present()) move_column<key>(round, bucket, from.keys, to.keys, 0);
    round.for_each_payload_word([&]<class Word>(Word, int word) {
      move_column<Word>(round, bucket, from.payload, to.payload, word);
    });
  }

  template <class Word>
  __device__ void move_column(const sort_round<Tuning>& round, const lane_range& bucket,
                              const operand& from, const operand& to, int word) {
    const striped_items<window> striped{bucket.size};
    Word words[window];
    round.load_or_number(from, bucket, word, words);
    Word* staged = reinterpret_cast<Word*>(sorter_.sorted());
    __syncthreads();
    if (!striped.idle()) unrolled<window>([&](int j) { staged[striped.position(j)] = words[j]; });
    __syncthreads();
    const auto target = round.template column<Word>(to, bucket.lane, bucket.begin, word);
    store_by_block(target, bucket.size, [&](int i) { return staged[sorter_.workspace()[i]]; });
  }

  block_sort<item, window, Tuning::stable> sorter_;
  typename bounds<code>::storage bounds_;
  work_feed<lane_range>::storage feed_;
  lane_range lane_;
};

}  // namespace stridewise::detail::cuda
