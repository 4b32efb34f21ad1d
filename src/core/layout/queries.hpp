#pragma once

#include "core/layout/per_axis.hpp"

#include <stridewise/any_view.hpp>

// Questions about how a view lies in memory.

namespace stridewise::detail {

/// Whether sums and differences of the offsets in a view that is not empty are safe in 64 bits.
bool fits_address_space(const any_const_view& view);

/// Whether the first extents of `whole` are those of `part`.
bool begins_with(const any_layout& whole, const any_layout& part);
bool same_extents(const any_layout& a, const any_layout& b);

/// The axes of extent above 1, other than `skipped`, from the widest stride to the narrowest.
per_axis<int> memory_order(const any_layout& layout, int skipped);

/// Whether the address of each element is a multiple of its size, which is a power of two.
bool is_aligned(const any_const_view& view);

/// Whether an element lies closer to one of another lane than to the next along `axis`.
bool lanes_cross(const any_const_view& view, int axis);

}  // namespace stridewise::detail
