#pragma once

#include "core/jobs/quantile.hpp"
#include "core/jobs/select.hpp"

namespace stridewise::detail::cpu {

/// Whether the lanes are so short that starting on each would take most of the time.
bool has_short_lanes(const select_job& job);
bool has_short_lanes(const quantile_job& job);

/// Works on such lanes side by side, in any layout and without scratch.
void run_side_by_side(const select_job& job);
void run_side_by_side(const quantile_job& job);

}  // namespace stridewise::detail::cpu
