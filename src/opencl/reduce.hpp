#pragma once

#include "core/jobs.hpp"
#include "opencl/stream.hpp"

namespace stridewise::detail::opencl {

/// Of the pieces that `reduce` makes: a power of two. It does not depend on `job.to`.
index_t piece_length(const stream& on, const arithmetic_job& job);

void reduce(stream& on, const reduce_job& job);

}  // namespace stridewise::detail::opencl
