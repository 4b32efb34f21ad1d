#pragma once

#include "core/jobs.hpp"

#include <limits>

namespace stridewise::detail::cpu {

/// The cache lines of a longer crossed lane would be gone before its neighbours come.
inline constexpr sort_limits lane_limits{.longest_crossed_lane = 64,
                                         .longest_cut_lane = std::numeric_limits<index_t>::max(),
                                         .few_keys = 512};

index_t scratch_bytes(const sort_job& job);
fault sort(sort_job job, std::byte* scratch);

}  // namespace stridewise::detail::cpu
