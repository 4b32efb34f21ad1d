#pragma once

#include "cuda/faults.hpp"
#include "cuda/sort/bitonic/job.hpp"
#include "cuda/sort/sample_sort/state.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {

/// Short segments are listed by their number of slots: a thread's worth, twice that, and so on.
inline constexpr int length_classes = most_lane_bits - thread_bits + 1;

struct alignas(8) short_segment {
  std::uint64_t size : 16;
  std::uint64_t begin : 48;
};
static_assert(segment_table_bytes == network_threads * sizeof(short_segment));

template <class Entry>
struct bounded_list {
  Entry* entries = nullptr;
  index_t capacity = 0;  ///< Enough unless an offset is bad.
};

/// They start at 0.
struct segment_counters {
  /// How many offsets there are from the first bad one on.
  unsigned long long from_bad_offset;
  unsigned long long listed[length_classes];
  round_counters rounds[max_rounds + 1];
};

/// The argument of the kernels for segments.
struct segment_state {
  network_job job;
  record_columns input;
  record_columns output;
  segment_offsets offsets;
  index_t length = 0;

  segment_counters* counters = nullptr;
  fault_sink faults{};
  index_t longest_short_segment = 0;
  bounded_list<short_segment> short_lists[length_classes];
  /// The longer ones are for the sample sort. Each joins it when the rounds that are left are just
  /// enough, which may be none.
  block_limits limits;
  bool may_tie = false;
  int rounds = 0;
  bounded_list<segment> long_segments[max_rounds];
  bounded_list<block_task> buckets;
};

/// The threads of the blocks that read the offsets, one for each.
inline constexpr int segment_threads = 256;

/// Those blocks loop, so that a launch costs little when there is little to do.
inline index_t segment_blocks_for(index_t threads, int processors) {
  constexpr index_t most_per_processor = 32;
  return std::min(divide_up(threads, segment_threads), processors * most_per_processor);
}

/// The range up to an offset, or an empty one past the last.
STRIDEWISE_HOST_DEVICE inline index_range range_up_to(const segment_offsets& offsets,
                                                      index_t position) {
  return position <= offsets.count ? offsets.up_to(position) : index_range{0, 0};
}

void load_listing_kernel();
/// Checks the offsets, and lists the segments that are not tiny. It writes only scratch.
void list_segments(const segment_state& state, int processors, cudaStream_t stream);

void load_tiny_segment_kernels();
/// Also delivers what lies outside every segment. After a bad offset that is all, and it empties
/// the lists.
void sort_tiny_segments(const segment_state& state, int processors, cudaStream_t stream);

void load_short_segment_kernels(int shared_limit);
void sort_short_segments(const segment_state& state, int processors, cudaStream_t stream);

}  // namespace stridewise::detail::cuda
