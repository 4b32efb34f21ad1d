#pragma once

#include <stridewise/config.hpp>
#include <stridewise/error.hpp>

#include <string>
#include <type_traits>

namespace stridewise::detail {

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

/// Unless `holds`, throws an `argument_error` made of `parts`; device code traps instead.
template <class... Parts>
STRIDEWISE_HOST_DEVICE constexpr void require(bool holds, [[maybe_unused]] const Parts&... parts) {
  if (holds) return;
#ifdef __CUDA_ARCH__
  __trap();
#else
  throw argument_error(message(parts...));
#endif
}

}  // namespace stridewise::detail
