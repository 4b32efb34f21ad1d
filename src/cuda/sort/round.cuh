#pragma once

#include "cuda/sort/block.cuh"
#include "cuda/sort/state.hpp"
#include "cuda/sort/striped_items.cuh"

#include <stridewise/pointer/strided_ptr.hpp>

#include <cstdint>

namespace stridewise::detail::cuda {

/// What every step knows about one round of partitioning. Unless its work is `listed`, each lane is
/// a segment, or if lanes are short, a bucket.
template <class Tuning>
class sort_round {
 public:
  using key = typename Tuning::key;
  using code = typename Tuning::code;

  __device__ sort_round(const sort_state& state, int number) : state(state), number(number) {}

  const sort_state& state;
  const int number;

  __device__ bool listed() const { return number > 0 || state.starts_listed; }

  /// Where records are as the round begins, and where it puts them.
  __device__ const record_buffer& source() const {
    return state.buffers[number == 0 ? input_buffer : number % 2 == 1 ? spare_buffer : home_buffer];
  }
  __device__ const record_buffer& target() const {
    return state.buffers[number % 2 == 0 ? spare_buffer : home_buffer];
  }
  __device__ bool target_is_output() const { return number % 2 == 1 && state.home_is_output; }

  __device__ round_counters& counters() const { return state.counters[number % 2]; }
  __device__ segment* segments() const { return state.segments[number % 2]; }
  __device__ sort_round next() const { return {state, number + 1}; }

  __device__ static std::uint32_t tiles_in(index_t size) {
    return static_cast<std::uint32_t>((size + Tuning::tile_size - 1) / Tuning::tile_size);
  }
  __device__ bool lanes_are_short() const { return state.shape.length <= Tuning::bucket_capacity; }

  __device__ std::uint32_t segment_count() const {
    if (listed()) return static_cast<std::uint32_t>(counters().segments_and_tiles >> 32);
    return lanes_are_short() ? 0 : static_cast<std::uint32_t>(state.shape.count);
  }
  __device__ std::uint32_t tile_count() const {
    if (listed()) return static_cast<std::uint32_t>(counters().segments_and_tiles);
    return static_cast<std::uint32_t>(state.shape.count) * tiles_in(state.shape.length);
  }

  /// Each block counts this many tiles in a row. Tile `t` of segment `s` is in chunk `t / this +
  /// s`.
  __device__ std::uint32_t tiles_per_block() const {
    return (tile_count() + gridDim.x - 1) / gridDim.x;
  }

  /// The integer that orders a key.
  __device__ code code_of(code bits) const {
    const auto order = state.order.template as<key>();
    if constexpr (Tuning::stable) {
      return order.canonical(static_cast<key>(bits));
    } else {
      return order.encode(static_cast<key>(bits));
    }
  }

  /// The elements of `part` from `begin` in a lane on; for a payload, their `word`th words.
  template <class T>
  __device__ strided_ptr<T> column(const operand& part, index_t lane, index_t begin,
                                   index_t word = 0) const {
    return state.shape.template walk<T>(part, lane, word) + begin;
  }

  /// The keys of a segment or a range, as the round begins.
  template <class Part>
  __device__ strided_ptr<const key> source_keys(const Part& part) const {
    return column<const key>(source().keys, part.lane, part.begin + part.gap);
  }

  __device__ void prefetch_keys(const lane_range& part) const {
    prefetch(source_keys(part), part.size);
  }
  __device__ void prefetch_payload(const lane_range& part) const {
    if (!Tuning::stable || !source().payload.present()) return;
    const index_t size = state.payload.bytes();
    if (source().payload.stride != size) return;
    const auto first = column<const std::byte>(source().payload, part.lane, part.begin).get();
    prefetch(strided_ptr<const std::byte>{first, bytes{1}}, part.size * static_cast<int>(size));
  }

  /// Adds to this round's work.
  __device__ void list(segment own) const {
    const auto before = atomicAdd(&counters().segments_and_tiles, 1ULL << 32 | tiles_in(own.size));
    own.first_tile = static_cast<std::uint32_t>(before);
    segments()[before >> 32] = own;
  }
  __device__ void list(const lane_range& bucket) const {
    state.buckets[atomicAdd(&counters().buckets, 1)] = bucket;
  }

  /// Loads a thread's items of one word of `from`. An absent operand yields positions in the lane.
  template <class Word, int Items>
  __device__ void load_or_number(const operand& from, const lane_range& part, int word,
                                 Word (&words)[Items]) const {
    const striped_items<Items> striped{part.size};
    if (from.present()) {
      striped.load(column<const Word>(from, part.lane, part.begin + part.gap, word), words);
    } else {
      striped.number(part.begin, words);
    }
  }

  template <class Function>
  __device__ void for_each_payload_word(Function f) const {
    if constexpr (Tuning::stable) for_each_word(state.payload, f);
  }
};

}  // namespace stridewise::detail::cuda
