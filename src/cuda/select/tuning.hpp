#pragma once

#include "cuda/hardware.hpp"

#include <stridewise/config.hpp>

// Where one method of selection gives way to the next, measured on an H200.

namespace stridewise::detail::cuda {

inline constexpr int select_threads = 256;
/// So many blocks of the radix select share a multiprocessor, which gives a thread 64 registers.
inline constexpr int select_blocks = 4;

/// So many lanes leave most of a GPU idle if each has only a warp or a block.
inline constexpr index_t few_lanes = 264;

/// Many lanes are pruned from this length on if k is small, and few as soon as no block holds them.
inline constexpr index_t longest_unpruned_lane = 1024;
/// With a greater k, pruning takes two radix selects in place of one.
inline constexpr index_t longest_unpruned_for_radix = 1 << 15;

/// A sort of so many keys in all takes no longer than the launches of a radix select.
inline constexpr index_t most_sorted_for_one_place = 1 << 20;
inline constexpr index_t most_sorted_for_many_places = 1 << 21;

// The first key alone

inline constexpr index_t longest_for_arg_min = 2048;
/// A thread loads so many keys at once, and takes up to so many if its team can be that small.
inline constexpr int arg_min_batch = 8;
inline constexpr int arg_min_share = 32;
/// A smaller team reads too narrowly.
inline constexpr index_t least_arg_min_team = 4;

// A few keys

/// The greatest k of the tournament and of the threshold filter.
inline constexpr int most_few = 64;
inline constexpr int longest_filtered_lane = 8192;
inline constexpr int longest_tournament = 1024;
/// Each round makes a tournament take as long as the threshold filter does for so many lanes.
inline constexpr index_t lanes_per_round = 32;
inline constexpr int tournament_threads = 128;
/// A tournament has room for one winner in this many keys.
inline constexpr index_t fewest_keys_per_round = 4;

// Bitonic sort

inline constexpr index_t longest_cut_by_network = 1024;

// Radix select

inline constexpr int histogram_bits = 12;
inline constexpr int histogram_bins = 1 << histogram_bits;
inline constexpr int most_targets = 16;
/// Of the codes that a block of `max_block_threads` takes at once.
inline constexpr int large_tile_bytes = 32 << 10;
/// Each thread ranks one key.
inline constexpr index_t most_ranked = select_threads;
/// Longer lanes are shared among blocks, if they are few.
inline constexpr index_t longest_unshared_lane = 1 << 16;
inline constexpr index_t shortest_select_chunk = 1 << 13;
/// A block counts in 32 bits.
inline constexpr index_t longest_select_chunk = 1 << 30;
/// Shorter lanes stay in the cache, so a selection of keys makes no lists of them.
inline constexpr index_t longest_unlisted_lane = 1 << 15;
/// Each further quantile costs some instructions for each key, so a sort of the lanes is
/// quicker unless there are so many keys for each.
inline constexpr index_t keys_per_quantile = 4096;
/// Scratch stays below one part in this many of the input, unless the histogram alone is more.
inline constexpr index_t scratch_parts = 5;

}  // namespace stridewise::detail::cuda
