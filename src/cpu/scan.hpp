#pragma once

#include "core/jobs/all.hpp"

namespace stridewise::detail::cpu {

index_t scratch_bytes(const scan_job& job);
void scan(const scan_job& job, address scratch);

}  // namespace stridewise::detail::cpu
