#pragma once

#include "core/jobs/partials.hpp"
#include "opencl/runtime/stream.hpp"

namespace stridewise::detail::opencl {

/// Writes a result for each `chunk` elements of a lane.
void reduce(stream& on, const reduce_pass& job, index_t chunk);

}  // namespace stridewise::detail::opencl
