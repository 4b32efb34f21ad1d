#pragma once

#include "core/jobs/select.hpp"
#include "opencl/runtime/stream.hpp"

namespace stridewise::detail::opencl {

select_limits limits_of_select(const stream& on, const selection_size& size);

}  // namespace stridewise::detail::opencl
