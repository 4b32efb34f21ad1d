#pragma once

#include "core/jobs/arithmetic.hpp"
#include "cpu/lane_strips.hpp"

#include <array>
#include <cstddef>
#include <functional>

namespace stridewise::detail::cpu {

/// Lanes are cut into chunks of this many groups of this many elements. No running result takes
/// in more values, which bounds its rounding error, and no cut depends on the number of threads.
inline constexpr index_t group_length = 32;
inline constexpr index_t chunk_length = group_length * group_length;

/// The most bytes of accumulators for the lanes of a tile.
inline constexpr index_t tile_bytes = 8 << 10;

/// Room for accumulators, by default one for each lane of a tile. It is not initialised.
template <class T, index_t Count = tile_bytes / sizeof(T)>
using buffer = std::array<T, Count>;

/// One chunk each of some neighbouring lanes.
struct lane_tile {
  index_t lanes = 0;
  index_t length = 0;
  /// Whether to work on all lanes at once, position by position, and not on one after another.
  bool side_by_side = false;
  strip_part elements_in;
  strip_part elements_out;
  strip_part partials;
};

using tile_function = std::function<void(const lane_tile&)>;

/// Calls `f` for each tile, on several threads. `partials` has one element for each chunk;
/// it or `elements_out` may be absent.
void for_each_tile(const arithmetic_job& job, const operand& elements_out, const operand& partials,
                   const tile_function& f);

}  // namespace stridewise::detail::cpu
