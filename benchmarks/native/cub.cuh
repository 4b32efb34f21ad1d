#pragma once

#include "interface.hpp"

#include <cuda_runtime_api.h>

// CUB gets its best: scratch that is already there, and 32-bit counts.

namespace benchmarks {

inline cudaStream_t stream_of(const context& on) { return static_cast<cudaStream_t>(on.stream); }

inline int count_of(const array& elements) { return static_cast<int>(elements.size); }

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

}  // namespace benchmarks
