#pragma once

#include <stridewise/config.hpp>

#include <algorithm>

// The sizes that the kernels work in. A device's and a kernel's limits only lower them.

namespace stridewise::detail::opencl {

/// No more than `digit_values`, so that each work-item of a radix sort has digits of its own.
inline constexpr index_t largest_group = 256;

/// The items of a work-item that passes elements through local memory.
constexpr index_t items_for(index_t element_size) {
  return 64 / std::max<index_t>(element_size, 4);
}
/// Those of one that goes straight from global memory to global memory.
inline constexpr index_t direct_items = 4;
/// No more than 16, which `digit_sort.clh` ranks in four bits.
inline constexpr index_t sort_items = 16;

/// A tile that lies across its lanes takes this many, so that its rows fill cache lines.
inline constexpr index_t lanes_in_a_crossed_tile = 64;

/// A work-item folds this many elements of a lane.
inline constexpr index_t shortest_fold = 16;
inline constexpr index_t longest_fold = 64;
/// Or half as many, so that a short lane has this many work-items, which share cache lines.
inline constexpr index_t small_team = 4;
/// It folds several lanes at once if they are no longer than this.
inline constexpr index_t longest_short_lane = 7;
/// A reduction takes one pass over lanes of up to this length, however small its groups are.
inline constexpr index_t shortest_reduced_chunk = 256;

/// A scan takes one pass if that keeps each processor this busy, and its errors this small.
inline constexpr index_t fewest_groups_for_a_processor = 3;
inline constexpr index_t most_tiles_in_one_pass = 64;
/// Or if the lanes have no more tiles than this.
inline constexpr index_t tiles_worth_a_launch = 4;
inline constexpr index_t shortest_chunk = 64;

/// What a group of one work-item reduces or scans: less where rounding errors add up.
inline constexpr index_t rounded_serial_chunk = 1024;
inline constexpr index_t exact_serial_chunk = 16384;
/// What it takes of a radix sort's pass.
inline constexpr index_t serial_radix_chunk = 65536;
/// A chunk's records take at least this many times the bytes of its counts.
inline constexpr index_t chunk_over_counts = 8;

/// A sample sort has a bucket for each work-item, so smaller groups would take many more rounds.
inline constexpr index_t smallest_sampling_group = 128;
/// It takes so many rounds that a tile holds this many of the last buckets, on average.
inline constexpr index_t buckets_in_a_tile = 2;
/// Before the last round, it joins buckets until later rounds would leave this many in a tile.
inline constexpr index_t joined_buckets_in_a_tile = 4;
/// So many groups on each processor share the buckets that are longer than a tile.
inline constexpr index_t long_bucket_groups = 8;

/// The on-chip sort looks for finalists if a lane's team has this many members for each wanted key.
inline constexpr index_t members_for_a_wanted_key = 2;
/// A selection sorts its own winners only if they fill at most one part in this many of a tile.
inline constexpr index_t least_selectivity = 4;
/// It writes so little that it takes crossed lanes this many times as long as a sort does.
inline constexpr index_t crossed_lane_gain = 2;

/// A radix select has a bin for each key within these bounds, if each has this much local memory.
inline constexpr index_t fewest_bins = 256;
inline constexpr index_t most_bins = 4096;
inline constexpr index_t local_bytes_for_a_bin = 12;
/// Where one tile of so few items holds a lane, more groups fit on a processor.
inline constexpr index_t short_search_items = 4;
/// Groups share a lane of at least this many keys and bytes, until each processor has this many.
inline constexpr index_t shortest_shared_lane = 49152;
inline constexpr index_t smallest_shared_lane = 98304;
inline constexpr index_t searching_groups_for_a_processor = 4;
/// Such a lane has a bin for every so many bytes, so that its counts take a sixth of its room.
inline constexpr index_t lane_bytes_for_a_bin = 48;

/// A histogram, a search or a segment tree cuts its work into this many chunks for each processor.
inline constexpr index_t chunks_for_a_processor = 16;
/// Counters in local memory have 32 bits.
inline constexpr index_t longest_chunk = index_t{1} << 31;

/// The keys of a work-item that writes the results of a compaction.
inline constexpr index_t compacted_items = 8;

inline constexpr index_t histogram_items = 8;
inline constexpr index_t most_local_counters = 8192;
/// A group counts at least so many tiles before it adds its counters to the bins.
inline constexpr index_t fewest_counted_tiles = 4;
/// Up to so many passes each count the bins in this many bytes, which a large GPU's cache holds.
inline constexpr index_t most_histogram_passes = 8;
inline constexpr index_t bin_window_bytes = index_t{24} << 20;

/// A lane of this many values repays a sample of its table in local memory.
inline constexpr index_t fewest_values_for_a_sample = 512;
inline constexpr index_t largest_table_sample = 4096;
/// A search tree repays its building unless the table has more than so many keys for each value.
inline constexpr index_t most_keys_for_a_value = 16;

/// The neighbouring offsets whose heads one work-item marks.
inline constexpr index_t head_items = 8;
/// The nodes or segments that a work-item of a segment tree takes in turn, at most.
inline constexpr index_t tree_rounds = 8;
inline constexpr index_t serial_tree_rounds = 256;

}  // namespace stridewise::detail::opencl
