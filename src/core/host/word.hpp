#pragma once

#include "core/numbers/unsigned.hpp"

#include <array>
#include <cstdint>

namespace stridewise::detail {

/// Calls `f` with a word of the greatest size, up to 16, that divides `bytes`. It needs no
/// alignment.
template <class Function>
void with_word(index_t bytes, Function f) {
  if (bytes % 16 == 0) return f(std::array<std::uint64_t, 2>{});
  with_unsigned(bytes & -bytes, f);
}

}  // namespace stridewise::detail
