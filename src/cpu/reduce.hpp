#pragma once

#include "core/jobs/partials.hpp"
#include "cpu/lane_tiles.hpp"

namespace stridewise::detail::cpu {

index_t chunks(const arithmetic_job& job);
/// Writes the result of each lane to its partials.
void reduce_tile(const arithmetic& math, const lane_tile& own);
void reduce(const reduce_pass& job);

}  // namespace stridewise::detail::cpu
