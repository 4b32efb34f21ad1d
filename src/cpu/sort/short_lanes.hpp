#pragma once

#include "core/jobs/sort.hpp"

namespace stridewise::detail::cpu {

/// Whether the lanes are so short that starting a sort for each would take most of the time.
bool has_short_lanes(const sort_job& job);

/// Sorts such lanes side by side, in any layout and without scratch.
void sort_short_lanes(const sort_job& job);

}  // namespace stridewise::detail::cpu
