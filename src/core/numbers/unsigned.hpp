#pragma once

#include <stridewise/config.hpp>

#include <bit>
#include <cstdint>
#include <type_traits>

// Unsigned integer types by their size in bytes, and arithmetic on counts.

namespace stridewise::detail {

template <int Size>
using unsigned_of =
    std::conditional_t<Size <= 2, std::conditional_t<Size == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>;

/// Calls `f` with a zero of the unsigned integer type that has `size` bytes: 1, 2, 4 or 8.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Function>
STRIDEWISE_HOST_DEVICE auto with_unsigned(index_t size, Function f) {
  if (size == 4) return f(std::uint32_t{});
  if (size == 8) return f(std::uint64_t{});
  if (size == 2) return f(std::uint16_t{});
  return f(std::uint8_t{});
}

STRIDEWISE_HOST_DEVICE constexpr index_t divide_up(index_t size, index_t part) {
  return (size + part - 1) / part;
}

constexpr index_t power_at_most(index_t count) {
  return static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(count)));
}

/// The bits that number `count` things.
constexpr int bits_for(index_t count) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
}

}  // namespace stridewise::detail
