#pragma once

#include <string>

namespace stridewise::detail::cuda {

/// Empty if this build has kernels for the GPU. Otherwise it says so, and how to build them.
std::string missing_kernels(int device);

}  // namespace stridewise::detail::cuda
