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

inline constexpr index_t largest_group = 256;

/// The items of a work-item that passes elements through local memory.
constexpr index_t items_for(index_t element_size) { return 64 / std::max<index_t>(element_size, 4); }
/// Those of one that goes straight from global memory to global memory.
inline constexpr index_t direct_items = 4;
inline const index_t sort_items = knob("SORT_ITEMS", 16);

/// A tile that lies across its lanes takes this many, so that its rows fill cache lines.
inline const index_t lanes_in_a_crossed_tile = knob("CROSSED", 64);
/// A group reduces this many tiles along a lane, and at least this many elements.
inline const index_t tiles_in_a_piece = knob("PIECE", 4);
inline constexpr index_t shortest_piece = 256;
/// A scan takes one pass if that keeps each processor this busy, and its errors this small.
inline const index_t fewest_groups_for_a_processor = knob("BUSY", 3);
inline constexpr index_t most_tiles_in_one_pass = 64;

/// A radix sort's pass has about this many chunks for each processor.
inline const index_t chunks_for_a_processor = knob("CHUNKS", 32);

}  // namespace stridewise::detail::opencl
