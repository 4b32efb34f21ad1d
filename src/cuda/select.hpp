#pragma once

#include "core/jobs/select.hpp"

namespace stridewise::detail::cuda {

select_limits limits_of_select(index_t element_size, index_t lane_count);

}  // namespace stridewise::detail::cuda
