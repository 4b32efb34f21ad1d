#pragma once

#include "core/runtime/pipeline.hpp"

// The views are aligned and not empty, and `to` overlaps no other. All indices are checked before
// anything is written. A device that cannot follow them in order gets them sorted, so that equal
// ones are neighbours.

namespace stridewise::detail {

/// `indices` has the first axes of `from`, or all of them. Along the others than `axis`, `from` has
/// the extents of `to`.
void scatter_steps(pipeline work, const any_const_view& from, const any_const_view& indices,
                   const any_view& to, int axis);

/// Along axis 0, with indices of rank 1. If `wraps`, negative ones count from the end.
void accumulate_steps(pipeline work, const any_const_view& from, const any_const_view& indices,
                      const any_view& to, op operation, bool wraps);

}  // namespace stridewise::detail
