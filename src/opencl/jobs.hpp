#pragma once

#include "opencl/runtime/stream.hpp"

// The file that is named after a job specialises these for it.

namespace stridewise::detail::opencl {

/// Adds the job's kernels to the stream's plan.
template <class Job>
void run(stream& on, const Job& job, address scratch);

/// Only for a job that takes scratch. It may build kernels, to learn their limits.
template <class Job>
index_t scratch_bytes(stream& on, const Job& job);

}  // namespace stridewise::detail::opencl
