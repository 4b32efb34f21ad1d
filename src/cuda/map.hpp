#pragma once

#include "core/jobs/pack_keys.hpp"

#include <cuda_runtime_api.h>

namespace stridewise::detail::cuda {

void load_map_kernels();

template <class Step>
void map(const element_job<Step>& job, cudaStream_t stream);

}  // namespace stridewise::detail::cuda
