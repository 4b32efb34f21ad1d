#pragma once

#include "cuda/block/bin_sort.cuh"
#include "cuda/block/stable_sort.cuh"
#include "cuda/sort/sample_sort/gather.cuh"
#include "cuda/sort/sample_sort/list_buckets.cuh"
#include "cuda/sort/sample_sort/rank_parts.cuh"

#include <cstdint>
#include <type_traits>

namespace stridewise::detail::cuda {

/// The last step for every record: one block sorts its bucket on chip and writes it to the output.
template <class Code, bool Stable, int Items>
class local_sort {
  using sorter =
      std::conditional_t<Stable, block_stable_sort<Code, Items>, block_bin_sort<Code, Items>>;

 public:
  static constexpr int capacity = sorter::capacity;

  __device__ __forceinline__ void run(const sort_round& round) {
    const auto fetch = [&](std::uint32_t index, block_task& task) {
      if (!round.lists_itself) return fetch_task(round, index, output_buffer, task);
      task.tile = index;
    };
    queue_.start(round.lists_itself ? gridDim.x : task_count(round), fetch);
    while (queue_.advance()) {
      block_task& bucket = queue_.current();
      const auto take_next = [&] {
        queue_.take_next(round.tasks_per_lane == 0 ? &round.own.counters->tasks_taken : nullptr,
                         fetch);
      };
      if (round.lists_itself && !make_task(round, bucket)) {
        take_next();
        continue;
      }
      typename gather_type::far_places far;
      gather_type gather{round, bucket, index_, far};
      if (Stable || !bucket.tied) gather.find();
      Code codes[Items]{};
      if (!bucket.tied) gather.load_keys(codes);
      take_next();
      if constexpr (Stable) {
        sort_stably(round, bucket, gather, codes);
      } else {
        sort_keys_alone(round, bucket, gather, codes);
      }
    }
  }

 private:
  using gather_type = record_gather<Items>;

  // Left to itself, nvcc makes the largest of these a call, and the codes then go through local
  // memory.

  __device__ __forceinline__ void sort_keys_alone(const sort_round& round, const block_task& bucket,
                                                  gather_type& gather, Code (&codes)[Items]) {
    if (!bucket.tied) {
      sorter_.prepare();
      if (!striped_items<Items>{bucket.size}.idle()) encode_if_input(round, bucket.from, codes);
      sorter_.sort(codes, bucket.size, range_of(bucket, codes));
      if (bucket.whole_size > 0)
        rank_among_parts<Code>(round, bucket, gather, sorter_, index_.sum());
    }
    write_decoded_keys(round, bucket);
  }

  __device__ __forceinline__ void sort_stably(const sort_round& round, const block_task& bucket,
                                              gather_type& gather, Code (&codes)[Items]) {
    // Whether the codes tell the keys, which those of NaNs and of one zero do not.
    bool decodes = !bucket.from.may_tie;
    if (!bucket.tied) {
      sorter_.prepare();
      if (!striped_items<Items>{bucket.size}.idle()) encode_if_input(round, bucket.from, codes);
      if (!decodes) decodes = !join_ties(round, bucket, codes);
      sorter_.sort(codes, bucket.size, range_of(bucket, codes));
      if (bucket.whole_size > 0) {
        rank_among_parts<Code>(round, bucket, gather, sorter_, index_.sum());
        gather.find();
      }
    }

    if (round.writes_keys && decodes) write_decoded_keys(round, bucket);
#pragma unroll 1
    for (int number = round.writes_keys && !decodes ? record_column::of_keys : 0;
         number < round.payload.count; ++number) {
      const record_column column{number, round.codec.key_size, round.payload};
      with_register_for(column.size, [&]<class Register>(Register) {
        move_column<Register>(round, bucket, gather, column);
      });
    }
  }

  /// A single lane of one round has so few buckets that each block lists them for itself, sooner
  /// than a kernel could. False if there is no task with that number. Ends with a barrier.
  __device__ bool make_task(const sort_round& round, block_task& task) {
    const std::uint32_t number = task.tile;
    const key_trend trend = load_trend(round);
    listing_.read_buckets(round, 0);
    const bool is_mixed = order_of_lane(round, trend) == lane_order::mixed;
    const std::uint32_t count = is_mixed ? listing_.count_tasks(round, false) : 0;
    queue_.set_count(count);
    if (number >= count) return false;
    listing_.with_own_task(round, number, [&](const block_task& made) { task = made; });
    __syncthreads();
    return true;
  }

  /// Returns whether that changed any code of the block. Has a barrier.
  __device__ static bool join_ties(const sort_round& round, const block_task& bucket,
                                   Code (&codes)[Items]) {
    Code changed = 0;
    striped_items<Items>{bucket.size}.each([&](int j, bool exists) {
      const Code joined = round.codec.join_ties(codes[j]);
      if (exists) changed |= joined ^ codes[j];
      codes[j] = joined;
    });
    return __syncthreads_or(changed != 0) != 0;
  }

  /// Has a barrier.
  __device__ bounds<Code> range_of(const block_task& bucket, const Code (&codes)[Items]) {
    bounds<Code> range;
    striped_items<Items>{bucket.size}.each([&](int j, bool exists) {
      if (exists) range.include(codes[j]);
    });
    return range.over_block(range_);
  }

  __device__ void write_decoded_keys(const sort_round& round, const block_task& bucket) {
    const auto write_keys = [&](auto key_at) {
      const auto keys = round.buffers[output_buffer].keys_at(bucket.target);
      with_unsigned_in<Code>(round.codec.key_size,
                             [&]<class Key>(Key) { write(bucket, as<Key>(keys), key_at); });
    };
    if (bucket.tied) {
      return write_keys(
          [key = round.codec.decode(static_cast<Code>(bucket.code))](int) { return key; });
    }
    if (round.codec.keys_are_codes) return write_keys([&](int i) { return sorter_.sorted(i); });
    write_keys([&](int i) { return round.codec.decode(sorter_.sorted(i)); });
  }

  /// Loads a column and writes it in the order found, by way of shared memory.
  template <class Register>
  __device__ void move_column(const sort_round& round, const block_task& bucket,
                              const gather_type& gather, const record_column& column) {
    Register words[Items]{};
    gather.load(column, words);
    if (column.is_key && !bucket.from.is_input()) {
      for (Register& word : words) word = round.codec.decode(word);
    }
    __syncthreads();
    Register* const staged = sorter_.template room<Register>();
    // Only what exists, or it would reach the counts of a part.
    const striped_items<Items> striped{bucket.size};
    striped.each([&](int j, bool exists) {
      if (exists) staged[striped.position(j)] = words[j];
    });
    __syncthreads();
    const auto value_at = [&, tied = bucket.tied](int i) {
      return staged[tied ? i : sorter_.source(i)];
    };
    column.with_output_words<Register>(column.in(round.buffers[output_buffer], bucket.target),
                                       [&](auto words) { write(bucket, words, value_at); });
  }

  /// Writes `value_at(i)` for the `i`th of the bucket's records.
  template <class T, class ValueAt>
  __device__ void write(const block_task& bucket, strided_ptr<T> to, ValueAt value_at) {
    if (bucket.whole_size == 0 && to.byte_stride() == sizeof(T)) {
      return store_by_block(to.get(), bucket.size, value_at);
    }
    by_block(bucket.size, [&](int i) {
      const index_t others_before = bucket.whole_size > 0 ? sorter_.spare_counters()[i] : 0;
      to[i + others_before] = static_cast<T>(value_at(i));
    });
  }

  work_queue<block_task> queue_;
  run_index<Items> index_;
  typename bounds<Code>::storage range_;
  union {
    bucket_list<Code> listing_;
    sorter sorter_;
  };
};

}  // namespace stridewise::detail::cuda
