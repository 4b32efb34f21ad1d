#pragma once

#include "core/jobs/sort.hpp"
#include "opencl/runtime/stream.hpp"

// The sorts of lanes and segments that fit into one group's tile.

namespace stridewise::detail::opencl {

kernel_variant short_lanes_variant(const sort_job& job);
bool fits_on_chip(stream& on, const sort_job& job);
/// A job that keeps one record may have the one that follows the first `skipped`.
void sort_short_lanes(stream& on, const sort_job& job, index_t skipped = 0);

/// A job with offsets is stable. In one without, the segments are those of `find_runs`.
kernel_variant short_segments_variant(const sort_job& job);
/// `tile_segments` lie one tile apart.
void sort_short_segments(stream& on, const sort_job& job, address tile_segments);

/// There is one every `spacing` positions, and one at the end.
inline index_t count_tile_segments(const sort_job& job, index_t spacing) {
  return divide_up(job.shape.length, spacing) + 1;
}

/// Checks the offsets, and writes their tile segments.
void find_tile_segments(stream& on, const sort_job& job, index_t spacing, address tile_segments);

/// Writes the tile segments of the runs of `keys_in`, which is sorted by its codes' bits from
/// `shift` up.
void find_runs(stream& on, const sort_job& job, int shift, index_t spacing, address tile_segments);

}  // namespace stridewise::detail::opencl
