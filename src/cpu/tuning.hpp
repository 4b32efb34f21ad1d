#pragma once

#include <stridewise/config.hpp>

// The thresholds of the CPU's sorts and selections. `./dev bench cpu` shows what a change does.

namespace stridewise::detail::cpu::tuning {

// Threads, each of which also needs `elements_per_thread`.

/// Bounds scratch without the thread count, which a caller may change at any time.
inline constexpr index_t most_workers = 256;
inline constexpr index_t most_buffer_bytes = 32 << 20;
/// Longer lanes are sorted one at a time, by all threads.
inline constexpr index_t longest_serial_lane = 1 << 18;
/// A segment or bucket gets all threads if it is more than one of so many parts of a thread's work.
inline constexpr index_t tasks_per_thread = 4;
/// Their bounds lie on the stack.
inline constexpr index_t most_segment_tasks = 256;

// Memory.

/// The scratch that all the queues of a process keep between calls.
inline constexpr index_t most_kept_bytes = 256 << 20;

// Staging.

/// The cache lines of a longer crossed lane would be gone before its neighbours come.
inline constexpr index_t longest_crossed_lane = 64;
/// Planning a copy costs more than a shorter one.
inline constexpr index_t shortest_planned_copy = 4096;

// The choice of method.

/// A shorter range is sorted without a look at whether it is in order already. It is also the
/// least mean length of runs that are merged.
inline constexpr index_t shortest_checked = 512;
/// Fewer 8-bit keys do not repay the counters.
inline constexpr index_t fewest_counted_bytes = 1024;
/// The most records in a stable sort with no distribution. Tags have less room for the key as
/// positions grow. It sets the size of a thread's buffer, and so the most keys alone too.
inline constexpr index_t longest_tagged = 1 << 15;
/// So few keys are ranked one by one, without vectors.
inline constexpr index_t longest_ranked = 6;

// Short lanes.

/// Lanes up to this length are sorted side by side, with a comparison for each pair of keys.
inline constexpr index_t longest_short_lane = 24;
/// Fewer would leave most of a batch empty.
inline constexpr index_t fewest_short_lanes = 8;
/// A batch lies on the stack.
inline constexpr index_t lanes_per_batch = 32;

// Natural runs.

/// So many pairs of neighbours are compared to see whether a run may begin.
inline constexpr index_t glance = 8;
/// More are distributed instead.
inline constexpr index_t most_runs = 16;
/// The same for a range that tags can sort, which is quicker.
inline constexpr index_t most_runs_beside_tags = 4;
/// At most one key in so many may lie outside the runs.
inline constexpr index_t keys_per_unsorted_key = 4;
/// The items of a piece should stay near the first cache.
inline constexpr index_t longest_merge_piece = 2048;
/// A side with at most one in so many of a merge's items is inserted into the other.
inline constexpr index_t lopsided_merge = 16;
/// If one run gives so many records for each that the others give, they are copied without items.
inline constexpr index_t shortest_copied_streak = 64;

// Distribution.

/// In a stable sort.
inline constexpr index_t records_per_bucket = 1 << 12;
/// Of keys alone.
inline constexpr index_t bucket_bytes = 256 << 10;
/// The fewest, so that the threads finish together.
inline constexpr index_t buckets_per_thread = 8;
/// More would leave each too small a run of a chunk.
inline constexpr index_t most_buckets = 1024;
inline constexpr index_t samples_per_bucket = 16;
/// The first table has 2 to this power cells: one for each sign and exponent of a double.
inline constexpr int coarse_bits = 12;
/// The second has at least so many for each bucket.
inline constexpr index_t cells_per_bucket = 4;
/// A chunk and its grouped copy should stay in the second cache.
inline constexpr index_t longest_chunk = 60 << 10;
/// How far ahead the runs of a bucket are asked for.
inline constexpr index_t runs_ahead = 6;
/// So many keys go through each loop before the next, within the first cache.
inline constexpr index_t block = 256;

// Words.

/// A sorting network takes so many vectors. More are partitioned first.
inline constexpr index_t network_vectors = 128;
/// How far ahead of its stores a partition with AVX-512 asks for memory.
inline constexpr index_t partition_bytes_ahead = 512;
/// A pivot is the median of so many words.
inline constexpr index_t pivot_samples = 16;
/// Without Highway, fewer words go to `std::sort`.
inline constexpr index_t fewest_radix_words = 48;

// Selection.

/// Lanes up to this length are selected from side by side, in any layout.
inline constexpr index_t longest_batched_lane = 128;
/// For the best key alone, a longer row is quicker by itself.
inline constexpr index_t longest_batched_row = 16;
/// A row with fewer keys for each of k has groups so short that pruning it takes longer than it
/// saves.
inline constexpr index_t fewest_pruned_for_each = 128;
/// So many keys are put in order by insertion or by their ranks.
inline constexpr index_t most_sorted = 8;
/// For more, a lane of this length is sorted as quickly as they are selected and then sorted.
inline constexpr index_t longest_sorted_whole = 256;
/// Each costs a part of a pass. With more, a sort is as quick.
inline constexpr index_t most_quantiles = 16;
/// A lane is read so many keys at a time. They, their codes and a copy stay near the first cache.
inline constexpr index_t selection_block = 2048;
/// A longer lane is never copied, and is first narrowed down by a sample.
inline constexpr index_t longest_unsampled = 1 << 14;
/// A bracket's margin, in standard deviations. About one in 100,000 misses its place.
inline constexpr double bracket_margin = 4.5;
/// A selection takes at most one part in so many of its input's room, or the bytes below.
inline constexpr index_t input_per_scratch = 5;
inline constexpr index_t least_selection_budget = 4 << 20;
/// A quickselect ends with a network once it has so many vectors for each wanted place.
inline constexpr index_t selected_vectors = 8;

}  // namespace stridewise::detail::cpu::tuning
