#pragma once

#include "cuda/faults.hpp"
#include "cuda/sort/network_job.hpp"
#include "cuda/sort/state.hpp"

#include <stridewise/pointer/strided_ptr.hpp>

#include <cuda_runtime_api.h>

#include <cstdint>

namespace stridewise::detail::cuda {

/// Short segments are listed by their number of slots: a thread's worth, twice that, and so on.
inline constexpr int length_classes = most_lane_bits - thread_bits + 1;

struct alignas(8) short_segment {
  std::uint64_t size : 16;
  std::uint64_t begin : 48;
};

/// What a block of short segments has in shared memory besides the network's own.
inline constexpr int segment_table_bytes = network_threads * sizeof(short_segment);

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
  round_counters rounds[2];
};

/// The records of a job with one lane.
struct record_columns {
  strided_ptr<std::byte> keys_in;
  strided_ptr<std::byte> keys_out;
  strided_ptr<std::byte> payload;
};

/// The argument of the kernels for segments.
struct segment_state {
  network_job job;
  record_columns columns;
  segment_offsets offsets;
  index_t length = 0;

  segment_counters* counters = nullptr;
  fault_sink faults{};
  index_t longest_short_segment = 0;
  bounded_list<short_segment> short_lists[length_classes];
  /// The first round's work for the long sort.
  bounded_list<lane_range> buckets;
  bounded_list<segment> long_segments;
  int bucket_capacity = 0;
  int tile_size = 0;
};

void load_segment_kernels();
/// Checks the offsets, and lists the segments that are not tiny. It writes only scratch.
void list_segments(const segment_state& state, int processors, cudaStream_t stream);
/// Also delivers what lies outside every segment. After a bad offset that is all, and it empties
/// the lists.
void sort_tiny_segments(const segment_state& state, int processors, cudaStream_t stream);

void load_short_segment_kernels(int shared_limit);
void sort_short_segments(const segment_state& state, int processors, cudaStream_t stream);

}  // namespace stridewise::detail::cuda
