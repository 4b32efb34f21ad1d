#pragma once

#include "core/runtime/checks.hpp"

#include <stridewise/any_view.hpp>

#include <array>
#include <cstddef>

namespace stridewise::detail {

/// The bytes of one number of any type.
using scalar = std::array<std::byte, 16>;

/// The number at `value` as a `to`. Refuses any change but rounding to a real type.
scalar convert_number(const checker& check, const void* value, dtype from, dtype to);

}  // namespace stridewise::detail
