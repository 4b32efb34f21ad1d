#pragma once

#include "core/jobs/sort.hpp"
#include "cuda/sort/bitonic/job.hpp"

#include <cuda_runtime_api.h>

namespace stridewise::detail::cuda {

void load_short_lane_kernels(int shared_limit);

/// For lanes of up to `longest_network_lane` keys, in any layout. It takes no scratch.
void sort_short_lanes(const sort_job& job, const network_job& network, cudaStream_t stream);

}  // namespace stridewise::detail::cuda
