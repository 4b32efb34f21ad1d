#pragma once

#include "core/jobs/all.hpp"
#include "cuda/faults.hpp"

#include <cuda_runtime_api.h>

namespace stridewise::detail::cuda {

void load_copy_kernels();
void copy(const copy_job& job, cudaStream_t stream);
void fill(const copy_job& job, cudaStream_t stream);

void load_gather_kernels();
void gather(const gather_job& job, const fault_sink& faults, cudaStream_t stream);

}  // namespace stridewise::detail::cuda
