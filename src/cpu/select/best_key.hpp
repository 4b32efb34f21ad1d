#pragma once

#include "core/jobs/select.hpp"

namespace stridewise::detail::cpu {

/// Runs a job whose k is 1, without scratch.
void select_best_keys(const select_job& job);

}  // namespace stridewise::detail::cpu
