#pragma once

#include <cstdint>

namespace stridewise {

/// What a quantile is when it falls between two keys. The names and meanings are NumPy's.
enum class quantile_method : std::uint8_t {
  linear,    ///< As far between them as its place is.
  lower,     ///< The earlier key.
  higher,    ///< The later key.
  nearest,   ///< The nearer key, or if both are as near, the one whose place is even.
  midpoint,  ///< Their mean.
};

namespace detail {

/// Whether a result can be something other than a key.
constexpr bool interpolates(quantile_method method) {
  return method == quantile_method::linear || method == quantile_method::midpoint;
}

}  // namespace detail
}  // namespace stridewise
