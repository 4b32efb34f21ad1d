#pragma once

#include "core/numbers/key_order.hpp"
#include "cuda/hardware.hpp"

#include <stridewise/config.hpp>

#include <cstdint>
#include <type_traits>

// Every threshold of the CUDA sorts, measured on an H100 and an H200.

namespace stridewise::detail::cuda {

/// Two blocks share a multiprocessor, each with under 97 KiB of shared memory, which leaves the L1
/// cache enough room for loads in flight.
inline constexpr int block_threads = 512;
inline constexpr int block_warps = block_threads / warp_threads;
inline constexpr int blocks_per_processor = 2;

/// A sort starts no more blocks than one for this many keys.
inline constexpr index_t keys_per_block = 2048;

/// How many ways a segment is split. Fewer ways give longer runs to write.
inline constexpr int min_fan_out = 32;
inline constexpr int max_fan_out = 256;

/// Two rounds share their fan-out nearly equally; the first takes this much more than the root,
/// which leaves the second room for uneven buckets.
inline constexpr float first_round_surplus = 1.15F;

/// Keys that each thread samples at a time, and the most times that it does so for one segment.
inline constexpr int sample_items = 8;
inline constexpr int max_sample_batches = 4;
inline constexpr index_t keys_per_sample_batch = index_t{1} << 23;

/// A quantile table has this many cells. A segment can have one if it holds one part in
/// `usual_tables` of the keys, or if it is a lane or a caller's segment of `most_keys_per_table`.
inline constexpr int table_cells = 4096;
inline constexpr index_t usual_tables = 512;
inline constexpr index_t most_keys_per_table = 3 << 14;

/// A segment whose densest part is within this factor of its mean is cut into equal spans.
inline constexpr float even_enough = 1.5F;
/// Beyond this factor few spans hold keys, so without a table it takes as many as it can.
inline constexpr float very_uneven = 4;

/// How full a bucket is planned to be: the fullest of equal spans, and the mean of sampled ones.
inline constexpr float even_fill = 0.92F;
inline constexpr float sampled_fill = 0.6F;

/// A sample is clustered if more than this many of its first batch lie close together at two
/// scales. Up to `longest_in_few_rounds`, a round's fixed cost is so high that fewer do, and so do
/// ties, unless they are so many that the first round settles much of the lane.
inline constexpr std::uint32_t most_in_lump = 64;
inline constexpr std::uint32_t most_in_small_lump = 8;
inline constexpr std::uint32_t most_in_tied_lump = 1024;
inline constexpr index_t longest_in_few_rounds = 3 << 20;

/// From this length on, the first round over a single lane of keys alone is estimated: it counts
/// only one key in `estimated_rate`, in groups of `estimated_group` neighbours. Each bucket gets
/// spare room for `estimated_deviations` of its estimate, and for `estimated_margin` more sampled
/// keys.
inline constexpr index_t shortest_estimated_lane = 1 << 23;
inline constexpr int estimated_rate = 32;
inline constexpr int estimated_group = 16;
inline constexpr float estimated_deviations = 6;
inline constexpr int estimated_margin = 2 * estimated_group;

/// So many threads write a run together, each so many elements at a time.
inline constexpr int run_threads = 16;
inline constexpr int run_batch = 4;
/// To start a run costs as much as to write this many elements.
inline constexpr int run_overhead = 48;

/// The most blocks that share the placing of one segment's buckets.
inline constexpr int max_slices = 8;

/// The counting sort on chip has this many bins for each thread.
inline constexpr int bins_per_thread = 12;
/// If each bin of some thread holds more, they are laid out again. Ties fill only single bins.
inline constexpr std::uint32_t most_in_even_bins = 6;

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

/// The longest segment that one thread sorts.
inline constexpr int longest_tiny_segment = 8;

/// So many keys are sorted in the time that it takes to start several jobs.
inline constexpr index_t keys_in_one_wave = 256 * index_t{network_slots};

/// A block of the long sort takes up to 97 KiB of shared memory, or on a GPU that lacks that, 64.
enum class footprint : std::uint8_t { full, compact };

template <class KeyBits, bool Stable, footprint Size = footprint::full>
struct sort_tuning {
  using key = KeyBits;
  static constexpr bool stable = Stable;
  static constexpr bool full = Size == footprint::full;
  static constexpr bool may_be_estimated = full && !Stable && sizeof(key) >= 4;
  using code = code_for<key>;
  /// What is sorted on chip: the code, or for a stable sort the code and then the position.
  using item = std::conditional_t<Stable, std::uint64_t, code>;

  static constexpr int tile_items = (full ? 128 : 64) / sizeof(item);
  static constexpr int tile_size = block_threads * tile_items;

  /// Odd, so that threads which each walk their own window meet no bank conflict.
  static constexpr int window = sizeof(item) == 4 ? (full ? 31 : 17) : (full ? 17 : 9);
  static constexpr int bucket_capacity = (block_threads - 1) * window;
};

/// The kernels for a single lane count in 30 bits. `radix_sorter` relies on a power of two here.
inline constexpr index_t longest_single_lane = 1 << 30;
/// Up to here a single lane is ranked, which like the finish of a bucket needs no scratch.
inline constexpr index_t longest_ranked_lane = sort_tuning<std::uint64_t, true>::bucket_capacity;

/// Fewer 16-bit keys do not repay the counting sort's counters.
inline constexpr index_t shortest_wide_counting = 1 << 20;
inline constexpr int most_counting_bins = 1 << 15;
inline constexpr index_t keys_per_counting_block = 1 << 13;

inline constexpr int digit_bits = 8;
inline constexpr int digit_values = 1 << digit_bits;
static_assert(digit_values == max_fan_out);

/// Up to these lengths, so many passes of the digit sort are quicker than buckets.
inline constexpr index_t longest_for_eight_digits = 3 << 15;
inline constexpr index_t longest_for_six_digits = 3 << 22;

/// Small tiles keep every multiprocessor busy; large ones make long runs and short look-backs.
enum class tile_shape : std::uint8_t { small, medium, large };
inline constexpr index_t least_digit_tile = 4096;
inline constexpr index_t shortest_for_medium_tiles = 1 << 19;
inline constexpr index_t shortest_for_large_tiles = 5 << 19;

template <class KeyBits, tile_shape Shape>
struct digit_tuning {
  using key = KeyBits;
  using code = code_for<key>;
  static constexpr bool large = Shape == tile_shape::large;
  /// The widest word of a payload that it moves.
  using word = std::conditional_t<large, code, std::uint64_t>;

  static constexpr int threads = large ? max_block_threads : block_threads;
  static constexpr int items = Shape == tile_shape::small ? 8 : sizeof(word) == 8 ? 16 : 28;
  static_assert(threads * items >= least_digit_tile);
  /// How many earlier tiles' counts are read at once.
  static constexpr int look_back = large ? 8 : 16;
};

}  // namespace stridewise::detail::cuda
