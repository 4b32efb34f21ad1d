#pragma once

#include "core/jobs/partials.hpp"

namespace stridewise::detail::cpu {

index_t chunks(const arithmetic_job& job);
void reduce(const reduce_pass& job);

}  // namespace stridewise::detail::cpu
