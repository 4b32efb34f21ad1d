#include "core/layout/derived_views.hpp"

#include "core/layout/queries.hpp"

#include <algorithm>

namespace stridewise::detail {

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

any_const_view spread_over(const any_const_view& lane, const any_const_view& model, int axis) {
  any_layout layout = any_layout::blank(layout_of(lane).origin, model.rank());
  std::copy_n(layout_of(model).extents, layout.rank, layout.extents);
  layout.extents[axis] = lane.size();
  layout.strides[axis] = lane.byte_stride(0);
  return {layout, lane.format()};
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
