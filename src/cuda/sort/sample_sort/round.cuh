#pragma once

#include "cuda/block/work_queue.cuh"
#include "cuda/sort/records.cuh"
#include "cuda/sort/sample_sort/state.hpp"

#include <cstdint>

// How a kernel finds its work and its records in a `sort_round`.

namespace stridewise::detail::cuda {

/// Random bits for each `number`, which are the same in all of a sort's blocks.
__device__ inline std::uint32_t random_bits(const sort_round& round, std::uint32_t number) {
  std::uint32_t bits = (round.seed + number) * 0x9e3779b9;
  bits = (bits ^ bits >> 15) * 0x85ebca6b;
  return bits ^ bits >> 13;
}

/// All of a lane, as it is in the input.
__device__ inline record_source input_at(const sort_round& round, index_t lane, index_t begin) {
  return {.first = round.pointers(input_buffer, lane, begin), .may_tie = round.codec.has_ties};
}

__device__ inline std::uint32_t segment_count(const sort_round& round) {
  if (round.tasks_per_lane > 0) return round.lane_count;
  return static_cast<std::uint32_t>(round.own.counters->segments_and_tasks >> 32);
}

__device__ inline segment segment_at(const sort_round& round, std::uint32_t index) {
  if (round.tasks_per_lane == 0) return round.own.segments[index];
  return {.from = input_at(round, index, 0),
          .lane = index,
          .size = round.length,
          .first_tile = index * round.tasks_per_lane};
}

/// Tied keys with no payload need not move: the local sort writes them from their code.
__device__ inline std::uint32_t tiles_in(const sort_round& round, index_t size, bool tied) {
  return tied && !round.stable ? 0 : divide_up(size, round.limits.tile_size);
}

template <class Code>
__device__ segment_buckets<Code>& buckets_of(const sort_round& round, std::uint32_t segment) {
  return in_global_memory(static_cast<segment_buckets<Code>*>(round.buckets))[segment];
}

__device__ inline std::uint32_t task_count(const sort_round& round) {
  if (round.tasks_per_lane > 0) return round.lane_count * round.tasks_per_lane;
  return static_cast<std::uint32_t>(round.own.counters->segments_and_tasks);
}

/// Starts to bring a task into shared memory. If it is not listed, it goes to the buffer `to`.
__device__ inline void fetch_task(const sort_round& round, std::uint32_t index, buffer_role to,
                                  block_task& task) {
  if (round.tasks_per_lane == 0) return start_copy_of(round.own.tasks[index], task);
  const std::uint32_t lane = round.lane_count == 1 ? 0 : index / round.tasks_per_lane;
  const index_t begin = index_t{index - lane * round.tasks_per_lane} * round.limits.tile_size;
  task = {.from = input_at(round, lane, begin),
          .target = round.pointers(to, lane, begin),
          .begin = begin,
          .size = static_cast<int>(min(round.length - begin, index_t{round.limits.tile_size})),
          .segment = lane,
          .tile = index};
}

__device__ inline const record_columns& buffer_of(const sort_round& round,
                                                  const record_source& from) {
  return round.buffers[from.is_input() ? input_buffer : source_buffer];
}

__device__ inline strided_ptr<std::byte> keys_of(const sort_round& round,
                                                 const record_source& from) {
  return buffer_of(round, from).keys_at(from.first);
}

__device__ inline void advance(const sort_round& round, record_source& from, index_t records) {
  from.first = buffer_of(round, from).after(from.first, records);
}

/// Only the input has the keys themselves. The other buffers hold what `encode` makes of them.
template <class Code, int Items>
__device__ void encode_if_input(const sort_round& round, const record_source& from,
                                Code (&keys)[Items]) {
  if (!from.is_input() || round.codec.keys_are_codes) return;
  for (Code& key : keys) key = round.codec.encode(key);
}

/// Turns keys, as they were loaded, into the codes that order them.
template <class Code, int Items>
__device__ void make_codes(const sort_round& round, const record_source& from,
                           Code (&keys)[Items]) {
  encode_if_input(round, from, keys);
  if (!from.may_tie) return;
  for (Code& key : keys) key = round.codec.join_ties(key);
}

}  // namespace stridewise::detail::cuda
