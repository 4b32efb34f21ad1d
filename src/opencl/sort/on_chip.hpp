#pragma once

#include "core/jobs.hpp"
#include "opencl/stream.hpp"

// The sorts of lanes and segments that fit into one group's tile.

namespace stridewise::detail::opencl {

/// The kernel for a job's lanes or segments. A job with segments is stable.
kernel_recipe on_chip_recipe(const sort_job& job);

void sort_short_lanes(stream& on, const sort_job& job);

/// `landmarks` lie one tile apart.
void sort_short_segments(stream& on, const sort_job& job, address landmarks);

/// Checks the offsets, and writes a landmark every `spacing` positions and one at the end. `flag`
/// is room for an `int`.
void find_landmarks(stream& on, const sort_job& job, index_t spacing, address flag,
                    address landmarks);

}  // namespace stridewise::detail::opencl
