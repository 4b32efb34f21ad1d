#pragma once

#include "core/jobs/sort.hpp"

namespace stridewise::detail::cuda {

struct kernel_loader;

sort_limits limits_of_sort(index_t element_size);

/// For the current context.
kernel_loader loader_for(int device);

}  // namespace stridewise::detail::cuda
