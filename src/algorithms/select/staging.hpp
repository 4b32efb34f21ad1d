#pragma once

#include "core/runtime/pipeline.hpp"

#include <algorithm>

// Gives the selection jobs views that suit them.

namespace stridewise::detail {

select_limits limits_for(const pipeline& work, const any_const_view& keys, int axis, index_t k = 0);

/// The output, or room in scratch if it is not aligned or overlaps the keys.
any_view staged_output(pipeline& work, const any_view& output, const any_const_view& keys);

/// Some of the lanes of a call.
struct lane_range {
  int axis = 0;
  index_t begin = 0;
  index_t end = 0;  ///< 0 for all lanes.

  template <class View>
  View of(const View& view) const {
    return end == 0 ? view : view.slice(axis, begin, end);
  }
};

/// The first of the parts in which the lanes are transposed, or all lanes if they need not be.
lane_range first_part(const pipeline& work, const any_const_view& keys, int axis);

/// Calls `f(work, lanes, range)` until it has had every lane. Long lanes that cross in memory come
/// as transposed copies, a part at a time, so that they take little scratch.
template <class Function>
void with_lanes_apart(const pipeline& work, const any_const_view& keys, int axis, Function f) {
  lane_range part = first_part(work, keys, axis);
  if (part.end == 0) return f(work, keys, part);
  const index_t step = part.end;
  for (const index_t extent = keys.extent(part.axis); part.begin < extent; part.begin += step) {
    part.end = std::min(part.begin + step, extent);
    pipeline own = work;
    const any_view lanes = own.reserve(part.of(keys), keys.format(), axis);
    own.copy(part.of(keys), lanes);
    f(own, lanes, part);
  }
}

}  // namespace stridewise::detail
