#pragma once

#include "core/runtime/checks.hpp"

#include <optional>

namespace stridewise::detail {

/// The shape with one element for each lane along `axis`, which counts from 0, or with no axis for
/// the whole. If `keeps_axes`, the axes that go stay with an extent of 1.
any_layout reduced_shape(const any_layout& from, std::optional<int> axis, bool keeps_axes);

/// An output may have either shape. With no axis, any shape of one element will do.
void check_reduced_shape(const checker& check, const argument& to, const any_layout& from,
                         std::optional<int> axis);

/// An output that has passed that check, in the shape that keeps `axis`.
any_view with_axis_kept(const any_view& to, const any_layout& from, int axis);

/// `from` with another extent along an axis, or with no axis, one lane of that extent.
array_spec with_capacity(const char* call, const array_spec& from, std::optional<int> axis,
                         index_t capacity);

/// Counts an axis from 0, if there is one.
std::optional<int> resolve_axis(const char* call, const any_layout& layout,
                                std::optional<int> axis);

}  // namespace stridewise::detail
