#pragma once

#include "core/runtime/checks.hpp"

#include <stridewise/op.hpp>

namespace stridewise::detail {

/// The type of the results, unless the caller asks for another.
element_format usual_result(op operation, element_format from);

/// Checks that `operation` applies to `from`, and that the type of `to` holds its results.
void check_arithmetic_types(const checker& check, op operation, const argument& from,
                            const argument& to);

}  // namespace stridewise::detail
