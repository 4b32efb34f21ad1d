#pragma once

#include "core/jobs/all.hpp"

namespace stridewise::detail::cpu {

index_t pieces(const arithmetic_job& job);
void reduce(const reduce_job& job);

}  // namespace stridewise::detail::cpu
