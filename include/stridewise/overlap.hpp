#pragma once

#include <stridewise/any_view.hpp>

// The answers are exact, unless strides are so tangled that a bounded search gives up, or span more
// than 2^60 bytes: then they are `true`.

namespace stridewise {

/// Whether any byte belongs to both views. Two fields of one array of structs share none.
bool overlaps(const any_const_view& a, const any_const_view& b);

/// Whether any byte belongs to two elements of the view, which then cannot be an output.
bool elements_overlap(const any_const_view& view);

}  // namespace stridewise
