#pragma once

#include "core/jobs/copy.hpp"
#include "core/jobs/gather.hpp"

// These run on the host's threads, for the CPU back end and for the host's half of a transfer.

namespace stridewise::detail {

void copy_on_host(const copy_job& job);
fault gather_on_host(const gather_job& job);

}  // namespace stridewise::detail
