#pragma once

#include "core/jobs/pack_keys.hpp"
#include "opencl/runtime/stream.hpp"

// The jobs that work on single elements.

namespace stridewise::detail::opencl {

void copy(stream& on, const copy_job& job);
void fill(stream& on, copy_job job);
void gather(stream& on, const gather_job& job);
void map(stream& on, const pack_job& job);
void map(stream& on, const renumber_job& job);

}  // namespace stridewise::detail::opencl
