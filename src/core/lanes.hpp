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

/// Cuts views into lanes along `axis`, of the first view's length. The other axes, which they
/// share, are ordered as the first view has them in memory, turned to run forwards in it, and
/// merged where every view allows it.
lanes split_into_lanes(std::span<const binding> views, int axis);

/// For work on single elements: the lanes run along whichever axis is densest in the first view.
lanes split_into_lanes(std::span<const binding> views);

/// The same, along whichever axis is longest once they are merged.
lanes split_into_longest_lanes(std::span<const binding> views);

/// Drops the lanes' own axis, and puts outer axis `axis` in its place: -1 if there is none.
void take_lane_from_outer(lanes& shape, std::span<const binding> views, int axis);

/// Lanes that follow one another, with no gaps.
operand dense_operand(const lanes& shape, address origin, index_t element_size);

/// The address bits that the start of some lane has set.
index_t start_bits(const lanes& shape, const operand& part);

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
