#pragma once

#include "core/layout/per_axis.hpp"

#include <stridewise/any_view.hpp>

// Questions about how a view lies in memory, and views that are laid out after another.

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

/// A view of the shape and format of `model`, with no gaps, and with `innermost` as its densest
/// axis. The other axes keep the order that they have in the memory of `model`.
any_view dense_like(const any_const_view& model, address origin, element_format format,
                    int innermost = -1);

/// The same layout with another extent along one axis, as a model for `dense_like`.
any_const_view resized(const any_const_view& view, int axis, index_t extent);

/// Whether an element lies closer to one of another lane than to the next along `axis`.
bool lanes_cross(const any_const_view& view, int axis);

/// Cuts each axis of stride 0 to one position.
any_const_view without_repeats(const any_const_view& view);

/// The first positions of `view`, as many on each axis as `model` has.
any_const_view leading_part(const any_const_view& view, const any_const_view& model);

/// Broadcasts `view` to the shape of `model`.
any_const_view repeated_like(const any_const_view& view, const any_const_view& model);

/// Makes one element of each run of trailing axes beyond `rank` that has no gaps.
any_view fold_trailing_axes(const any_view& view, int rank);

/// Splits each element of `folded` into the trailing axes and the elements of `model`.
any_view unfold_like(const any_view& folded, const any_const_view& model);

}  // namespace stridewise::detail
