#pragma once

#include "core/jobs/sort.hpp"
#include "opencl/runtime/stream.hpp"

// The sorts of lanes and segments that fit into one group's tile.

namespace stridewise::detail::opencl {

kernel_recipe short_lanes_recipe(const sort_job& job);
void sort_short_lanes(stream& on, const sort_job& job);

/// A job with offsets is stable. In one without, the segments are those of `find_runs`.
kernel_recipe short_segments_recipe(const sort_job& job);
/// `landmarks` lie one tile apart.
void sort_short_segments(stream& on, const sort_job& job, address landmarks);

/// There is one every `spacing` positions, and one at the end.
inline index_t count_landmarks(const sort_job& job, index_t spacing) {
  return divide_up(job.shape.length, spacing) + 1;
}

/// Checks the offsets, and writes their landmarks. `flag` is room for an `int`.
void find_landmarks(stream& on, const sort_job& job, index_t spacing, address flag,
                    address landmarks);

/// Writes the landmarks of the runs of `keys_in`, which is sorted by its codes' bits from `shift`
/// up.
void find_runs(stream& on, const sort_job& job, int shift, index_t spacing, address landmarks);

}  // namespace stridewise::detail::opencl
