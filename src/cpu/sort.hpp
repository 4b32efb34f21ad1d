#pragma once

#include "core/jobs.hpp"

namespace stridewise::detail::cpu {

index_t scratch_bytes(const sort_job& job);
void sort(const sort_job& job, std::byte* scratch);

}  // namespace stridewise::detail::cpu
