#pragma once

#include "core/jobs/all.hpp"
#include "opencl/runtime/stream.hpp"

namespace stridewise::detail::opencl {

sort_limits limits_of_sort(const stream& on, index_t element_size);
index_t scratch_bytes(stream& on, const sort_job& job);
void sort(stream& on, const sort_job& job, address scratch);

}  // namespace stridewise::detail::opencl
