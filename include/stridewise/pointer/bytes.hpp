#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/standard.hpp>

namespace stridewise {

/// A distance in bytes, where a bare number would count elements.
struct bytes {
  template <std::integral Integer>
  STRIDEWISE_HOST_DEVICE constexpr explicit bytes(Integer n) : count(static_cast<index_t>(n)) {}

  index_t count;
};

}  // namespace stridewise
