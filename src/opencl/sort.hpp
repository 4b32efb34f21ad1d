#pragma once

#include "core/jobs/sort.hpp"
#include "opencl/runtime/stream.hpp"

namespace stridewise::detail::opencl {

sort_limits limits_of_sort(const stream& on, index_t element_size);

}  // namespace stridewise::detail::opencl
