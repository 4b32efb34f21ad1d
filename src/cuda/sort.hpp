#pragma once

#include "core/jobs/sort.hpp"

namespace stridewise::detail::cuda {

sort_limits limits_of_sort(index_t element_size);

}  // namespace stridewise::detail::cuda
