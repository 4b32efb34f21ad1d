#pragma once

#include "core/jobs/select.hpp"

namespace stridewise::detail::cuda {

select_limits limits_of_select(const selection_size& size);

index_t longest_for_network_quantiles(index_t key_size, index_t lane_count);

}  // namespace stridewise::detail::cuda
