#pragma once

#include "core/jobs/all.hpp"
#include "opencl/runtime/stream.hpp"

namespace stridewise::detail::opencl {

index_t scratch_bytes(const stream& on, const scan_job& job);
void scan(stream& on, const scan_job& job, address scratch);

}  // namespace stridewise::detail::opencl
