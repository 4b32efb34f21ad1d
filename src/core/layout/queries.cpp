#include "core/layout/queries.hpp"

#include <algorithm>
#include <cstdlib>

namespace stridewise::detail {

bool fits_address_space(const any_const_view& view) {
  const index_t room = (index_t{1} << 60) - view.element_size();
  return view.size() * view.element_size() <= room && layout_of(view).axis_beyond(room) < 0;
}

bool begins_with(const any_layout& whole, const any_layout& part) {
  return whole.rank >= part.rank &&
         std::equal(part.extents, part.extents + part.rank, whole.extents);
}

bool same_extents(const any_layout& a, const any_layout& b) {
  return a.rank == b.rank && begins_with(a, b);
}

per_axis<int> memory_order(const any_layout& layout, int skipped) {
  const auto width = [&](int axis) { return std::abs(layout.strides[axis]); };
  per_axis<int> axes;
  for (int axis = 0; axis < layout.rank; ++axis) {
    if (axis == skipped || layout.extents[axis] == 1) continue;
    int* place = &axes.push_back(axis);
    for (; place != axes.begin() && width(place[-1]) < width(axis); --place) *place = place[-1];
    *place = axis;
  }
  return axes;
}

bool is_aligned(const any_const_view& view) {
  return layout_of(view).alignment(view.element_size()) == view.element_size();
}

bool lanes_cross(const any_const_view& view, int axis) {
  const any_layout& layout = layout_of(view);
  if (layout.extents[axis] == 1) return false;
  return std::ranges::any_of(memory_order(layout, axis), [&](int other) {
    return layout.strides[other] != 0 &&
           std::abs(layout.strides[other]) < std::abs(layout.strides[axis]);
  });
}

}  // namespace stridewise::detail
