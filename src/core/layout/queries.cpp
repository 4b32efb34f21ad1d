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

any_view dense_like(const any_const_view& model, address origin, element_format format,
                    int innermost) {
  any_layout layout = layout_of(model);
  layout.origin = origin;
  const per_axis<int> order = memory_order(layout, innermost);
  index_t stride = format.size();
  const auto place = [&](int axis) {
    layout.strides[axis] = stride;
    stride *= layout.extents[axis];
  };
  if (innermost >= 0) place(innermost);
  for (std::size_t i = order.size(); i-- > 0;) place(order[i]);
  return {layout, format};
}

any_const_view resized(const any_const_view& view, int axis, index_t extent) {
  any_layout layout = layout_of(view);
  layout.extents[axis] = extent;
  return {layout, view.format()};
}

bool lanes_cross(const any_const_view& view, int axis) {
  const any_layout& layout = layout_of(view);
  if (layout.extents[axis] == 1) return false;
  return std::ranges::any_of(memory_order(layout, axis), [&](int other) {
    return layout.strides[other] != 0 &&
           std::abs(layout.strides[other]) < std::abs(layout.strides[axis]);
  });
}

any_const_view without_repeats(const any_const_view& view) {
  any_layout layout = layout_of(view);
  for (int axis = 0; axis < layout.rank; ++axis) {
    if (layout.strides[axis] == 0) layout.extents[axis] = 1;
  }
  return {layout, view.format()};
}

any_const_view leading_part(const any_const_view& view, const any_const_view& model) {
  any_layout layout = layout_of(view);
  std::copy_n(layout_of(model).extents, layout.rank, layout.extents);
  return {layout, view.format()};
}

any_const_view repeated_like(const any_const_view& view, const any_const_view& model) {
  return {layout_of(view).broadcast<dynamic_rank>(view.element_size(), model.rank(),
                                                  layout_of(model).extents),
          view.format()};
}

any_view fold_trailing_axes(const any_view& view, int rank) {
  any_layout layout = layout_of(view);
  index_t size = view.element_size();
  for (int axis = layout.rank - 1; axis >= rank; --axis) {
    if (layout.extents[axis] > 1 && layout.strides[axis] != size) break;
    size *= layout.extents[axis];
    --layout.rank;
  }
  return {layout, {dtype::opaque, size}};
}

any_view unfold_like(const any_view& folded, const any_const_view& model) {
  any_layout layout = layout_of(folded);
  index_t size = folded.element_size();
  for (int axis = folded.rank(); axis < model.rank(); ++axis) {
    size /= model.extent(axis);
    layout.append(model.extent(axis), size);
  }
  return {layout, model.format()};
}

}  // namespace stridewise::detail
