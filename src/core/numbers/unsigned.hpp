#pragma once

#include <stridewise/config.hpp>

#include <cstdint>
#include <type_traits>

// The unsigned integer type of a size in bytes, known at compile time or at run time.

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

}  // namespace stridewise::detail
