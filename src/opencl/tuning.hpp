#pragma once

#include <stridewise/config.hpp>

#include <algorithm>
#include <cstdlib>

// The sizes that were measured to be best. A device's and a kernel's limits only lower them.

namespace stridewise::detail::opencl {
inline index_t knob(const char* name, index_t otherwise) {
  const char* set = std::getenv(name);
  return set ? std::atol(set) : otherwise;
}

#define largest_group knob("GROUP", 256)

/// The items of a work-item that passes elements through local memory.
inline index_t items_for(index_t element_size) { return knob("BYTES", 64) / std::max<index_t>(element_size, 4); }
/// Those of one that goes straight from global memory to global memory.
inline constexpr index_t direct_items = 4;
#define sort_items knob("SORT_ITEMS", 16)

/// A tile that lies across its lanes takes this many, so that its rows fill cache lines.
#define lanes_in_a_crossed_tile knob("CROSSED", 64)
/// A work-item folds this many elements of a lane.
#define shortest_fold knob("SF", 16)
#define longest_fold knob("LF", 64)
/// Or half as many, so that a short lane has this many work-items, which share cache lines.
inline constexpr index_t small_team = 4;
/// A scan takes one pass if that keeps each processor this busy, and its errors this small.
#define fewest_groups_for_a_processor knob("BUSY", 3)
inline constexpr index_t most_tiles_in_one_pass = 64;
/// Or if the lanes have no more tiles than this.
#define tiles_worth_a_launch knob("WORTH", 4)
inline constexpr index_t shortest_piece = 64;

/// What a group of one work-item reduces or scans, and what it takes of a radix sort's pass.
#define serial_piece knob("SP", 1024)
#define serial_chunk knob("SC", 65536)
/// A chunk's records take at least this many times the bytes of its counts.
inline constexpr index_t chunk_over_counts = 8;

}  // namespace stridewise::detail::opencl
