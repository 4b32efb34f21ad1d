#pragma once

#include "core/layout/lanes.hpp"

// The file that is named after a job specialises these for it.

namespace stridewise::detail::cpu {

/// A fault is thrown at once, as an `index_error`.
template <class Job>
void run(const Job& job, address scratch);

/// Only for a job that takes scratch.
template <class Job>
index_t scratch_bytes(const Job& job);

}  // namespace stridewise::detail::cpu
