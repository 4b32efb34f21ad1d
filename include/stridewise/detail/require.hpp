#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/standard.hpp>

#ifdef __CUDACC_RTC__
namespace stridewise {
class argument_error;
class axis_error;
}  // namespace stridewise
#else
#include <stridewise/error.hpp>

#include <string>
#endif

namespace stridewise::detail {

#ifndef __CUDACC_RTC__
/// Joins text and integers.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::string text;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}
#endif

/// Throws an `Error` made of `parts`; device code traps instead.
template <class Error = argument_error, class... Parts>
[[noreturn]] STRIDEWISE_HOST_DEVICE void refuse([[maybe_unused]] const Parts&... parts) {
#ifdef __CUDA_ARCH__
  __trap();
  __builtin_unreachable();
#else
  throw Error(message(parts...));
#endif
}

/// Always inlined, so that the optimiser knows what holds after it.
template <class Error = argument_error, class... Parts>
__attribute__((always_inline)) STRIDEWISE_HOST_DEVICE constexpr void require(
    bool holds, const Parts&... parts) {
  if (!holds) refuse<Error>(parts...);
}

}  // namespace stridewise::detail
