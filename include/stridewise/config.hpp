#pragma once

#if __cplusplus < 202002L
#error "Stridewise needs C++20, in CUDA files too"
#endif

#include <stridewise/detail/standard.hpp>

/// Marks a function or a lambda for both the host and, under nvcc or NVRTC, a GPU.
#ifdef __CUDACC__
#define STRIDEWISE_HOST_DEVICE __host__ __device__
#else
#define STRIDEWISE_HOST_DEVICE
#endif

namespace stridewise {

/// The type of every size, offset and stride.
using index_t = std::int64_t;

/// The most axes that a view can have.
inline constexpr int max_rank = 32;

namespace detail {

/// Whether each access checks its bounds and alignment. It follows `assert`.
#ifdef NDEBUG
inline constexpr bool debug_checks = false;
#else
inline constexpr bool debug_checks = true;
#endif

}  // namespace detail
}  // namespace stridewise
