#pragma once

#include "core/jobs/all.hpp"
#include "cpu/tuning.hpp"

#include <limits>

namespace stridewise::detail::cpu {

inline constexpr sort_limits lane_limits{.longest_crossed_lane = tuning::longest_crossed_lane,
                                         .longest_cut_lane = std::numeric_limits<index_t>::max(),
                                         .few_keys = tuning::few_keys};

index_t scratch_bytes(const sort_job& job);
/// Throws `index_error` for a bad offset, before it writes anything.
void sort(const sort_job& job, std::byte* scratch);

}  // namespace stridewise::detail::cpu
