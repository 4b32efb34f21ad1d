#pragma once

#include "core/jobs.hpp"

#include <cuda_runtime_api.h>

namespace stridewise::detail::cuda {

void load_copy_kernel();
void copy(const copy_job& job, cudaStream_t stream);

}  // namespace stridewise::detail::cuda
