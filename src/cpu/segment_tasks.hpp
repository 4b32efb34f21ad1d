#pragma once

#include "core/jobs/segmented.hpp"
#include "core/layout/range.hpp"
#include "cpu/lane_tiles.hpp"

#include <span>

// How the threads share the segments of a reduction or a scan. Short ones go in batches, and a long
// one is a plain job of its own. Which is which does not depend on the number of threads.

namespace stridewise::detail::cpu {

inline constexpr index_t segments_per_batch = 256;

/// Consecutive segments of a strip of lanes. If there are several, they fit in one chunk together.
struct segment_batch {
  lane_tile strip;  ///< It has whole lanes, and no partials.
  index_t first;    ///< The first segment's number.
  std::span<const index_t> bounds;

  index_t size() const { return std::ssize(bounds) - 1; }
  index_range operator[](index_t i) const { return {bounds[i], bounds[i + 1]}; }
  index_range whole() const { return {bounds.front(), bounds.back()}; }
};

/// What a job does with its segments.
class segment_method {
 public:
  /// Whether what precedes the first offset, and what follows the last, are segments too.
  bool covers_lanes = false;
  /// For lanes that are worked on one by one. Side by side, it is one chunk.
  index_t longest_batched = chunk_length;

  virtual void run_batch(const segment_batch& batch) const = 0;

  /// In these, `from` has only the segment, which lies at `range`, but `to` still has whole lanes.
  virtual index_t scratch_for_long(const arithmetic_job& job) const = 0;
  virtual void run_long(const arithmetic_job& job, index_t segment, index_range range,
                        address scratch) const = 0;

 protected:
  ~segment_method() = default;
};

/// What `for_each_segment` needs.
index_t scratch_for_segments(const segmented_job& job, const segment_method& method);

/// Throws a bad offset before anything is written. If another thread changes the offsets after
/// that, every segment still lies within the lanes.
void for_each_segment(const segmented_job& job, const segment_method& method, address scratch);

}  // namespace stridewise::detail::cpu
