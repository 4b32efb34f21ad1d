#pragma once

#include "core/jobs.hpp"

#include <stridewise/any_view.hpp>

#include <span>

namespace stridewise::detail {

/// A view, and the operand of a job that is to describe it.
struct binding {
  const any_layout* layout;
  operand* part;
};

/// Cuts views of one shape into lanes along `axis`. The other axes are ordered as the first view
/// has them in memory, and merged where every view allows it.
lanes split_into_lanes(std::span<const binding> views, int axis);

/// For work on single elements: the lanes run along whichever axis is densest in the first view.
lanes split_into_lanes(std::span<const binding> views);

/// A view of the shape and format of `model`, with no gaps, and with `innermost` as its densest
/// axis. The other axes keep the order that they have in the memory of `model`.
any_view dense_like(const any_const_view& model, address origin, element_format format,
                    int innermost = -1);

/// Makes one element of each run of trailing axes beyond `rank` that has no gaps.
any_view fold_trailing_axes(const any_view& view, int rank);

/// Splits each element of `folded` into the trailing axes and the elements of `model`.
any_view unfold_like(const any_view& folded, const any_const_view& model);

}  // namespace stridewise::detail
