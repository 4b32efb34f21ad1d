#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/detail/cuda_runtime.hpp>
#include <stridewise/detail/launch.hpp>

#include <type_traits>
#include <utility>

// A kernel is known only to the copy of the CUDA runtime that its own file links, which need not be
// the library's. So these calls stay in a header.

namespace stridewise::detail::cuda {

template <class Parameter, class Argument>
Parameter as_parameter(Argument&& argument) {
  if constexpr (std::is_convertible_v<Argument, Parameter>) {
    return std::forward<Argument>(argument);
  } else {
    constexpr bool has_view = requires { Parameter{argument.view()}; };
    static_assert(
        has_view,
        "an argument does not convert to the kernel's parameter; const cannot be dropped");
    if constexpr (has_view) return argument.view();
  }
}

template <class Parameter>
void check_argument(const queue& /*q*/, int /*position*/, const Parameter& /*argument*/) {}

template <class T, int Rank>
void check_argument(const queue& q, int position, const view<T, Rank>& argument) {
  if (!argument.empty()) check_launch_argument(q, position, layout_of(argument).origin);
}

inline void start(queue& q, cudaStream_t stream, const void* kernel, const nd_range& asked,
                  void** arguments) {
  const device_scope scope{q.device().index(), stream};
  cudaFuncAttributes facts{};
  check(cudaFuncGetAttributes(&facts, kernel), "loading a kernel");
  const nd_range range = check_launch(
      q, asked, {facts.maxThreadsPerBlock, static_cast<index_t>(facts.sharedSizeBytes)});
  if (range.empty()) return;

  if (range.local_memory_bytes() > facts.maxDynamicSharedSizeBytes) {
    // All that the device has, so that threads which launch one kernel agree on the value.
    const index_t most =
        limits_of(q).local_memory_bytes - static_cast<index_t>(facts.sharedSizeBytes);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(most)),
          "granting a kernel its shared memory");
  }
  const auto global_extents = range.global();
  const auto group_extents = range.group();
  unsigned groups[] = {1, 1, 1};
  unsigned group[] = {1, 1, 1};
  for (int d = 0, axis = range.rank() - 1; axis >= 0; ++d, --axis) {
    group[d] = static_cast<unsigned>(group_extents[axis]);
    groups[d] = static_cast<unsigned>(global_extents[axis] / group_extents[axis]);
  }
  check(cudaLaunchKernel(kernel, {groups[0], groups[1], groups[2]}, {group[0], group[1], group[2]},
                         arguments, range.local_memory_bytes(), stream),
        "starting a kernel");
}

template <class... Parameters>
void launch(queue& q, cudaStream_t stream, void (*kernel)(Parameters...), const nd_range& range,
            Parameters... parameters) {
  [[maybe_unused]] int position = 0;
  (cuda::check_argument(q, ++position, parameters), ...);
  void* addresses[] = {static_cast<void*>(__builtin_addressof(parameters))..., nullptr};
  start(q, stream, reinterpret_cast<const void*>(kernel), range, addresses);
}

}  // namespace stridewise::detail::cuda
