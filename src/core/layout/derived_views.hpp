#pragma once

#include <stridewise/any_view.hpp>

// Views that are laid out after another.

namespace stridewise::detail {

/// A view of the shape and format of `model`, with no gaps, and with `innermost` as its densest
/// axis. The other axes keep the order that they have in the memory of `model`.
any_view dense_like(const any_const_view& model, address origin, element_format format,
                    int innermost = -1);

/// The same layout with another extent along one axis, as a model for `dense_like`.
any_const_view resized(const any_const_view& view, int axis, index_t extent);

/// Cuts each axis of stride 0 to one position.
any_const_view without_repeats(const any_const_view& view);

/// The first positions of `view`, as many on each axis as `model` has.
any_const_view leading_part(const any_const_view& view, const any_const_view& model);

/// Broadcasts `view` to the shape of `model`.
any_const_view repeated_like(const any_const_view& view, const any_const_view& model);

/// A view of rank 1, laid along `axis` and repeated to fill the other axes of `model`.
any_const_view spread_over(const any_const_view& lane, const any_const_view& model, int axis);

/// Makes one element of each run of trailing axes beyond `rank` that has no gaps.
any_view fold_trailing_axes(const any_view& view, int rank);

/// Splits each element of `folded` into the trailing axes and the elements of `model`.
any_view unfold_like(const any_view& folded, const any_const_view& model);

}  // namespace stridewise::detail
