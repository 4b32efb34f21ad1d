#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/index_box.hpp>
#include <stridewise/detail/integers.hpp>
#include <stridewise/detail/require.hpp>
#include <stridewise/queue.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#include <stridewise/detail/cuda_for_each.hpp>
#endif

namespace stridewise {

// The two compilers make different functions of one call, so the linker must see different names.
#ifdef __CUDACC__
inline namespace with_nvcc {
#else
inline namespace without_nvcc {
#endif

/// Calls `f(i, j, ...)` once for each index within `extents`, in no order and on many threads.
/// Neighbouring GPU threads get neighbouring last indices. A CUDA queue needs a file that nvcc
/// compiles, and else throws `argument_error`, as an OpenCL queue does. On the CPU, an exception
/// from `f` is passed on.
template <std::size_t Rank, class Function>
void for_each_index(queue& q, const detail::integer (&extents)[Rank], Function f) {
  static_assert(Rank <= max_rank, "for_each_index takes up to 32 extents");
  constexpr int rank = Rank;
  const auto whole = detail::whole_box(extents, rank);
  detail::require(q.device().kind() != device_kind::opencl, "for_each_index: ", q.device().id(),
                  " cannot run C++; write the kernel in OpenCL C, and use opencl::launch_folded");
#ifdef __CUDACC__
  static_assert(std::is_class_v<Function>,
                "a GPU cannot call a host's function pointer; pass a lambda");
  if (q.device().kind() == device_kind::cuda) {
    return detail::for_each_box(
        q, whole, [&](const detail::index_box& box) { detail::cuda::visit_box<rank>(q, box, f); });
  }
  if constexpr (detail::cuda::device_only<Function>) {
    detail::refuse("for_each_index: a __device__ lambda cannot run on ", q.device().id(),
                   "; mark it STRIDEWISE_HOST_DEVICE");
  } else
#endif
  {
    detail::require(q.device().kind() == device_kind::cpu, "for_each_index: to run on ",
                    q.device().id(), ", the file that calls it must be compiled by nvcc");
    detail::for_each_box(q, whole, [&](const detail::index_box& box) {
      // A copy that nothing else can reach lets the compiler keep its captures in registers.
      const Function own = f;
      detail::visit_box<rank>(box, own);
    });
  }
}

/// The same, for the `extents()` of a view or an array.
template <std::integral Integer, std::size_t Rank, class Function>
void for_each_index(queue& q, const std::array<Integer, Rank>& extents, Function f) {
  std::apply([&](auto... each) { for_each_index(q, {each...}, f); }, extents);
}

}  // inline namespace
}  // namespace stridewise
