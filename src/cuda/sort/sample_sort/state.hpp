#pragma once

#include "cuda/sort/key_codec.hpp"
#include "cuda/sort/records.hpp"
#include "cuda/sort/sample_sort/bucket_plan.hpp"

#include <algorithm>
#include <cstdint>

// What the kernels of the sample sort tell each other. docs/sorting.md explains the words.

namespace stridewise::detail::cuda {

/// Where each bucket's run starts in each partitioned tile, and after the last bucket, the tile's
/// size.
struct run_table {
  static constexpr int entries_per_tile = max_buckets + 1;

  std::uint16_t* entries = nullptr;
  std::uint32_t tile_stride = 0;
  std::uint32_t bucket_stride = 0;

  STRIDEWISE_HOST_DEVICE std::uint16_t& start(std::uint32_t tile, std::uint32_t bucket) const {
    return entries[std::uint64_t{tile} * tile_stride + std::uint64_t{bucket} * bucket_stride];
  }
};

/// Where some records of a lane lie as a round begins.
struct record_source {
  enum class layout : std::uint8_t {
    input,  ///< Side by side, from the `first` on.
    moved,  ///< The same, in the buffer that the last round wrote.
    runs,   ///< In that buffer, as a run in each of some tiles. `first` is the start of those.
  };

  record_pointers first;
  layout kind = layout::input;
  bool may_tie = false;            ///< Whether `join_ties` may change some of their codes.
  std::uint16_t first_bucket = 0;  ///< A run is the records of these buckets.
  std::uint16_t end_bucket = 0;
  std::uint32_t first_tile = 0;
  std::uint32_t end_tile = 0;
  index_t skipped = 0;  ///< So many records at the front of the runs belong to other tasks.

  STRIDEWISE_HOST_DEVICE bool is_input() const { return kind == layout::input; }
};

/// Records that are to be partitioned. They end up in their lane from `begin` on.
struct segment {
  record_source from;
  index_t lane = 0;
  index_t begin = 0;
  index_t size = 0;
  std::uint32_t first_tile = 0;
  /// It and its neighbours in the list that were buckets of one segment.
  std::uint32_t first_sibling = 0;
  std::uint32_t end_sibling = 0;
  bool tied = false;  ///< All its keys have this `code`, so it only has to move.
  std::uint64_t code = 0;
};

/// What a block takes at once: a tile to partition, or a bucket to sort.
struct alignas(16) block_task {
  record_source from;
  record_pointers target;
  index_t begin = 0;  ///< Its place in the lane.
  int size = 0;
  bool tied = false;
  std::uint64_t code = 0;
  /// If the task is a part of a bucket that is too long for a block, the size of the whole.
  index_t whole_size = 0;
  std::uint32_t segment = 0;  ///< A tile's, and its number in the `run_table`.
  std::uint32_t tile = 0;
};

/// How a segment's codes map to its buckets. Greater codes never get lower buckets.
template <class Code>
struct alignas(16) classifier {
  /// Where a splitter is kept. The gaps spread each level of a binary search over the banks.
  static constexpr int place_of(int bucket) { return bucket + bucket / 32; }

  int buckets;
  /// If not 0, the buckets are the `linear_steps` with this scale, from `lowest` to `highest`.
  std::uint32_t scale;
  int shift;
  Code lowest;
  Code highest;
  /// The buckets' greatest codes. With a scale, they are given only if each span is one code.
  Code splitters[place_of(max_buckets)];

  STRIDEWISE_HOST_DEVICE Code& splitter(int bucket) { return splitters[place_of(bucket)]; }
};

/// What is known of a segment's buckets.
template <class Code>
struct segment_buckets {
  classifier<Code> map;
  /// The sums of their runs' starts, which are their own starts in the segment.
  unsigned long long starts[max_buckets];
  bool has_ties;  ///< Whether `join_ties` changed some code. Mostly it does not, and later steps
                  ///< skip it.
};

/// They start at 0.
struct round_counters {
  /// Segments above, tasks below. One atomic takes both, so they are numbered in the same order.
  unsigned long long segments_and_tasks;
  std::uint32_t tasks_taken;
};

/// The work of a round. The local sort, which follows the last, has only tasks.
struct work_list {
  round_counters* counters = nullptr;
  segment* segments = nullptr;
  block_task* tasks = nullptr;
};

/// What a block has seen on comparing some keys with the next.
struct key_trend {
  bool has_descent;
  bool has_non_descent;
};

enum buffer_role : std::uint8_t {
  input_buffer,
  source_buffer,  ///< What the last round wrote,
  target_buffer,  ///< and what this one writes.
  output_buffer,
  buffer_roles,
};

/// The argument of each kernel: a round of partitioning, or the local sort.
struct sort_round {
  key_codec codec;
  payload_format payload;
  bool stable = false;
  bool writes_keys = false;
  bool lists_itself = false;  ///< Whether the local sort does the last round's listing.
  int rounds_left = 0;        ///< With this one.
  block_limits limits;

  /// If not 0, nothing is listed: each lane is a segment of so many tiles, or a task of the local
  /// sort.
  std::uint32_t tasks_per_lane = 0;
  std::uint32_t lane_count = 0;
  index_t length = 0;
  bucket_plan lane_plan;
  std::uint32_t seed = 0;

  /// In the first round over a single lane, so many blocks choose the splitters together,
  int samplers_per_segment = 1;
  /// and so many look whether it is in order already.
  int trend_count = 0;
  key_trend* trends = nullptr;

  work_list own;
  work_list next;
  void* buckets = nullptr;  ///< A `segment_buckets` for each segment.
  run_table source_runs;
  run_table target_runs;
  record_columns buffers[buffer_roles];  ///< Of the first lane.

  /// Only the other lanes need these. They come last, since each line of this that is read is a
  /// cache miss.
  lanes shape;
  struct lane_steps {
    index_t keys[max_rank];
    index_t payload[max_rank];
  } steps[buffer_roles]{};

  void use(buffer_role role, const record_buffer& buffer) {
    buffers[role] = buffer.first_lane();
    std::ranges::copy(buffer.keys.outer_strides, steps[role].keys);
    std::ranges::copy(buffer.payload.outer_strides, steps[role].payload);
  }

  STRIDEWISE_HOST_DEVICE record_pointers pointers(buffer_role role, index_t lane,
                                                  index_t begin) const {
    record_pointers at = buffers[role].after(buffers[role].first, begin);
    // Each of the lanes has hundreds of keys, so there are not 2^32 of them.
    auto left = static_cast<std::uint32_t>(lane);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int done = 1; left > 0; ++done) {
      const int axis = shape.outer_rank - done;
      const std::uint32_t outer =
          axis == 0 ? 0 : left / static_cast<std::uint32_t>(shape.outer_extents[axis]);
      const index_t index = left - outer * shape.outer_extents[axis];
      at = {at.keys + index * steps[role].keys[axis],
            at.payload + index * steps[role].payload[axis]};
      left = outer;
    }
    return at;
  }
};

}  // namespace stridewise::detail::cuda
