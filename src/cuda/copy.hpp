#pragma once

#include "core/jobs.hpp"

#include <cuda_runtime_api.h>

namespace stridewise::detail::cuda {

void load_copy_kernels();
void copy(const copy_job& job, cudaStream_t stream);
void fill(const copy_job& job, cudaStream_t stream);

void load_gather_kernels();
/// `record` is the device's address for a fault.
void gather(const gather_job& job, fault* record, cudaStream_t stream);

}  // namespace stridewise::detail::cuda
