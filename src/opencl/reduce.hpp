#pragma once

#include "core/jobs/all.hpp"
#include "opencl/runtime/stream.hpp"

namespace stridewise::detail::opencl {

/// The best for `reduce`. It does not depend on `job.to`.
index_t piece_length(const stream& on, const arithmetic_job& job);

/// Writes a result for each `piece` elements of a lane.
void reduce(stream& on, const reduce_job& job, index_t piece);

}  // namespace stridewise::detail::opencl
