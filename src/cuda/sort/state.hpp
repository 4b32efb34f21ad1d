#pragma once

#include "core/jobs/sort.hpp"
#include "cuda/sort/tuning.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {

/// How a segment's codes map to buckets. Codes are clamped to [`lowest`, `highest`], and their
/// distance from `lowest` becomes a 32-bit fraction: the top of `distance << shift`.
struct bucket_map {
  std::uint64_t lowest;
  std::uint64_t highest;
  int shift;
  std::uint32_t scale;  ///< The fraction times this is the bucket, or with a table, the cell.
  int table;            ///< Negative for none.
  bool exact;           ///< Each code in the range has a bucket of its own.
};

/// A range of a lane that is too long to sort on chip.
struct segment {
  index_t lane;
  index_t begin;
  index_t size;
  std::uint32_t first_tile;
  bool settled;  ///< Its keys all tie, so it only has to reach the output.
  bucket_map map;
  int gap = 0;  ///< How far beyond `begin` its records lie in the round's source.
};

/// A range of a lane that one block takes at once.
struct lane_range {
  index_t lane;
  index_t begin;
  int size;
  int gap = 0;  ///< As for a segment.
};

/// A part of a segment. It repeats all that a block needs to know, which saves a round trip.
struct tile {
  lane_range where;
  bucket_map map;
  std::uint32_t chunk;
  bool opens_chunk;
  bool settled;
};

/// For each cell, its first bucket and how many it spans, each in 8.8 fixed point.
struct alignas(16) quantile_table {
  std::uint32_t cells[table_cells];
};

template <class T>
struct per_bucket {
  T of[max_fan_out];
};

/// A chunk's keys for one bucket. They are first counted, and then given a place.
union chunk_count {
  struct alignas(8) counts {
    std::uint32_t before;  ///< The chunk's keys for lower buckets.
    std::uint32_t size;
  } counted;
  index_t start;  ///< In the lane.
};

struct round_counters {
  /// Segments above, tiles below. One atomic takes both, so they are numbered in the same order.
  unsigned long long segments_and_tiles;
  std::uint32_t buckets;
  std::uint32_t tiles_claimed;
  std::uint32_t buckets_claimed;
};

/// For a round that does not count its keys first.
struct estimated_counters {
  /// The keys of each bucket: in the sample, and as each attempt finds them.
  per_bucket<std::uint32_t> sizes[3];
  std::uint32_t tiles_claimed[2];
};

/// Whether the long sort leaves a single lane to the digit sort.
struct method_choice {
  bool clustered;
  bool looks_presorted;  ///< In the sample. Only then are all keys compared with their neighbours:
  bool has_descent;      ///< whether some key is greater than the next,
  bool has_non_descent;  ///< and whether some key is not.

  STRIDEWISE_HOST_DEVICE bool declines() const {
    return clustered || (looks_presorted && !(has_descent && has_non_descent));
  }
};

struct record_buffer {
  operand keys;
  operand payload;
};

/// Records start in the input, then go back and forth between the other two.
enum buffer_role : std::uint8_t { input_buffer, spare_buffer, home_buffer };

/// The argument of the sort kernel. Lists that come in twos alternate between rounds.
struct sort_state {
  lanes shape;
  key_order<std::uint64_t> order;
  bool keys_are_codes = false;  ///< As for unsigned keys that ascend.
  words payload;
  record_buffer buffers[3];
  record_buffer output;
  bool home_is_output = false;
  bool starts_listed = false;  ///< Whether the first round finds its counters and lists filled.
  method_choice* choice = nullptr;  ///< If present, the first round fills it in, and may decline.

  round_counters* counters = nullptr;
  estimated_counters* estimated = nullptr;  ///< Present if the first round is estimated.
  segment* segments[2]{};
  tile* tiles = nullptr;
  lane_range* buckets = nullptr;
  quantile_table* tables = nullptr;
  index_t keys_per_table = 0;
  /// The most keys of several buckets that a block takes at once.
  index_t group_limit = 0;
  /// A chunk is the tiles of one segment that one block counts. These add up along a chunk.
  per_bucket<std::uint32_t>* tile_counts = nullptr;
  per_bucket<chunk_count>* chunks = nullptr;
};

}  // namespace stridewise::detail::cuda
