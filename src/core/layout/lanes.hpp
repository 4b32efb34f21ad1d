#pragma once

#include "core/jobs/all.hpp"

#include <stridewise/detail/layout.hpp>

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

}  // namespace stridewise::detail
