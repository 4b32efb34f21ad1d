#pragma once

// The sizes of the tiles that copy, fill, gather, reduce and scan work on.

namespace stridewise::detail::cuda {

inline constexpr int tile_threads = 256;
/// The most elements that a thread takes of a tile.
inline constexpr int max_steps = 32;
/// Before padding. A scan pays for each tile with a wait, so it takes the largest.
inline constexpr int max_tile_bytes = 32 << 10;
inline constexpr int copy_tile_bytes = 16 << 10;
inline constexpr int fill_steps = 8;
inline constexpr int gather_steps = 8;
inline constexpr int map_steps = 4;

/// A lane is never cut shorter, so that the chunks' results are little work and teams are large.
inline constexpr int shortest_chunk = 256;

/// How many elements of a reduction a thread folds in registers.
inline constexpr int fewest_folded = 16;
inline constexpr int most_folded = 64;
/// Threads that lie side by side along a long lane, at least: a sector of memory, if it is dense.
inline constexpr int fewest_abreast = 8;
/// Shorter lanes would give a block of such threads too little to read.
inline constexpr int shortest_folded_abreast = 256;

/// The blocks of a scan that a multiprocessor should hold, which bounds their registers.
inline constexpr int scan_blocks = 4;

/// A scan that rounds adds up the children of a node one by one, so it has 2 to this power at most.
inline constexpr int ordered_digit_bits = 4;

/// A scan prefetches one part in this many of the L2 cache. Much more is evicted before its turn.
inline constexpr int prefetch_divisor = 6;

}  // namespace stridewise::detail::cuda
