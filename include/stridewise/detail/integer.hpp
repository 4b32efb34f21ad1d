#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/standard.hpp>

namespace stridewise::detail {

/// Any integer. A braced list of these takes mixed types without a narrowing warning.
struct integer {
  template <std::integral Integer>
  STRIDEWISE_HOST_DEVICE constexpr integer(Integer n) : value(static_cast<index_t>(n)) {}
  STRIDEWISE_HOST_DEVICE constexpr operator index_t() const { return value; }

  index_t value;
};

}  // namespace stridewise::detail
