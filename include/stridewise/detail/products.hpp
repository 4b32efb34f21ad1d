#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/require.hpp>
#include <stridewise/detail/standard.hpp>

// Products of extents and strides that need not fit an `index_t`.

namespace stridewise::detail {

STRIDEWISE_HOST_DEVICE constexpr std::uint64_t magnitude(index_t n) {
  return n < 0 ? 0 - static_cast<std::uint64_t>(n) : static_cast<std::uint64_t>(n);
}

/// Whether the magnitude of `a * b` is at most `most`. NVRTC has no `__int128` unless it is asked.
STRIDEWISE_HOST_DEVICE constexpr bool product_within(index_t a, index_t b, std::uint64_t most) {
  const std::uint64_t x = magnitude(a);
  const std::uint64_t y = magnitude(b);
  return (x | y) >> 32 == 0 ? x * y <= most : y == 0 || x <= most / y;
}

/// A kernel makes views of memory that the host has described, so only a debug build checks again.
STRIDEWISE_HOST_DEVICE constexpr bool checks_overflow() {
#ifdef __CUDA_ARCH__
  return debug_checks;
#else
  return true;
#endif
}

/// Refuses a product of more than 63 bits, with a message whose subject is made of `parts`.
template <class... Parts>
STRIDEWISE_HOST_DEVICE constexpr index_t checked_product(index_t a, index_t b,
                                                         const Parts&... parts) {
  if (checks_overflow()) {
    require(product_within(a, b, INT64_MAX), parts..., " exceeds 63 bits");
  }
  return a * b;
}

/// `base + a * b` modulo 2^64, for a stride or an offset that overflows only if no element uses it.
STRIDEWISE_HOST_DEVICE constexpr index_t wrapped_product(index_t a, index_t b, index_t base = 0) {
  using bits = std::uint64_t;
  return static_cast<index_t>(static_cast<bits>(a) * static_cast<bits>(b) +
                              static_cast<bits>(base));
}

}  // namespace stridewise::detail
