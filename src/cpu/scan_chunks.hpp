#pragma once

#include "core/jobs/partials.hpp"
#include "cpu/lane_tiles.hpp"

// The loops of a scan, each over one chunk of a lane.

namespace stridewise::detail::cpu {

/// Writes each chunk's last running value, as `scan_chunks` will find it.
void total_chunks(const reduce_pass& job);

/// `starts` is absent if the lanes are one chunk long. Otherwise its `from` has the totals of the
/// chunks, and its `to` the result before each.
void scan_chunks(const scan_job& job, const arithmetic_job& starts = {});

/// The same for one tile.
void scan_tile(const scan_job& job, const arithmetic_job& starts, const lane_tile& own);

}  // namespace stridewise::detail::cpu
