#pragma once

#include "core/runtime/backend.hpp"

#include <cuda_runtime_api.h>

#include <memory>
#include <optional>

namespace stridewise::detail::cuda {

/// Without a `stream` of the caller's, the back end makes its own.
std::shared_ptr<backend> open_backend(device device, std::optional<cudaStream_t> stream,
                                      std::shared_ptr<scratch_allocator> allocator);

/// As `cuda::assert_on_fault`, for a back end that `open_backend` made.
void assert_on_fault(backend& device, bool asserts);

}  // namespace stridewise::detail::cuda
