#pragma once

#include "core/runtime/checks.hpp"

#include <stridewise/op.hpp>

namespace stridewise::detail {

/// Checks that `operation` applies to `from`, and that the type of `to` holds its results.
void check_arithmetic_types(const checker& check, op operation, const argument& from,
                            const argument& to);

}  // namespace stridewise::detail
