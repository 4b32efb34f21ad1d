#pragma once

#include "cuda/hardware.hpp"

#include <stridewise/config.hpp>

// Where one method of sorting gives way to the next, measured on an H100 and an H200. The sample
// sort has its own thresholds in its folder.

namespace stridewise::detail::cuda {

// Bitonic sort

/// A block of the network sorts 2^`network_bits` slots, 2^`thread_bits` in each thread's registers.
inline constexpr int network_bits = 13;
inline constexpr int thread_bits = 5;
inline constexpr int network_slots = 1 << network_bits;
inline constexpr int network_items = 1 << thread_bits;
inline constexpr int network_threads = network_slots / network_items;
inline constexpr int warp_slots = warp_threads * network_items;

/// A whole block for each lane is quicker than the network if lanes are longer than 2^this,
inline constexpr int most_lane_bits = 12;
inline constexpr index_t longest_network_lane = 1 << most_lane_bits;
/// or than this, if the network needs several passes,
inline constexpr index_t longest_lane_in_passes = 2048;
/// or than this, if they are so few that all run at once.
inline constexpr index_t longest_of_few_lanes = 512;

/// After a pass over the codes' leading bits, neighbours that tie in those swap for up to so many
/// rounds. The network does better if a warp has more swaps than this in a round.
inline constexpr int most_mending_rounds = 6;
inline constexpr int most_swaps_in_round = 24;

/// The longest segment that one thread sorts.
inline constexpr int longest_tiny_segment = 8;

// Enumeration sort

inline constexpr index_t longest_enumerated_lane = 8192;

// Counting sort and radix sort

/// They count in 32 bits. `radix_sorter` relies on a power of two here.
inline constexpr index_t longest_counted_lane = 1 << 30;

/// The radix sort's tiles have up to so many keys. A long lane whose keys are written takes larger
/// ones, since memory is slow to take short runs of narrow keys.
inline constexpr index_t usual_radix_tile = 8192;
inline constexpr index_t shortest_for_long_runs = 1 << 25;

/// Fewer 16-bit keys do not repay the counting sort's counters.
inline constexpr index_t shortest_wide_counting = 1 << 20;
inline constexpr int most_counting_bins = 1 << 15;
inline constexpr index_t keys_per_counting_block = 1 << 13;

}  // namespace stridewise::detail::cuda
