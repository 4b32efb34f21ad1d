#pragma once

#include <stridewise/any_view.hpp>

#include <optional>

// The answers are exact, unless strides are so tangled that a bounded search gives up: then `true`.

namespace stridewise::detail {

/// In bytes. There is none between an OpenCL buffer and anything else, nor between places
/// further apart than two views could span.
std::optional<index_t> distance(address from, address to);

/// Whether any byte belongs to both views.
bool overlap(const any_const_view& a, const any_const_view& b);

/// Whether any byte belongs to two elements of the view.
bool overlaps_itself(const any_const_view& view);

/// Whether each element of `part` lies inside the element of `whole` that has its indices.
bool lies_inside(const any_const_view& part, const any_const_view& whole);

/// Whether the two views, of one shape, are the same elements in the same order.
inline bool coincide(const any_const_view& a, const any_const_view& b) {
  return a.element_size() == b.element_size() && lies_inside(a, b);
}

}  // namespace stridewise::detail
