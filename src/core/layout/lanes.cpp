#include "core/layout/lanes.hpp"

#include "core/layout/queries.hpp"

#include <algorithm>

namespace stridewise::detail {
namespace {

/// Makes every axis but `skipped` an outer one.
lanes merge_outer_axes(std::span<const binding> views, int skipped) {
  const any_layout& model = *views.front().layout;
  for (const auto& [layout, part] : views) *part = {.origin = layout->origin};

  lanes shape;
  for (const int axis : memory_order(model, skipped)) {
    const index_t extent = model.extents[axis];
    const index_t direction = model.strides[axis] < 0 ? -1 : 1;
    const bool continues =
        shape.outer_rank > 0 && std::ranges::all_of(views, [&](const binding& view) {
          return view.part->outer_strides[shape.outer_rank - 1] ==
                 direction * view.layout->strides[axis] * extent;
        });
    if (!continues) shape.outer_extents[shape.outer_rank++] = 1;
    const int last = shape.outer_rank - 1;
    shape.outer_extents[last] *= extent;
    shape.count *= extent;
    for (const auto& [layout, part] : views) {
      if (direction < 0) part->origin.offset += (extent - 1) * layout->strides[axis];
      part->outer_strides[last] = direction * layout->strides[axis];
    }
  }
  return shape;
}

}  // namespace

lanes split_into_lanes(std::span<const binding> views, int axis) {
  lanes shape = merge_outer_axes(views, axis);
  shape.length = views.front().layout->extents[axis];
  for (const auto& [layout, part] : views) {
    // The stride of a single element is unchecked, and may be anything.
    part->stride = layout->extents[axis] > 1 ? layout->strides[axis] : 0;
  }
  return shape;
}

lanes split_into_lanes(std::span<const binding> views) {
  lanes shape = merge_outer_axes(views, -1);
  take_lane_from_outer(shape, views, shape.outer_rank - 1);
  return shape;
}

lanes split_into_longest_lanes(std::span<const binding> views) {
  lanes shape = merge_outer_axes(views, -1);
  int longest = shape.outer_rank - 1;
  for (int axis = longest - 1; axis >= 0; --axis) {
    if (shape.outer_extents[axis] > shape.outer_extents[longest]) longest = axis;
  }
  take_lane_from_outer(shape, views, longest);
  return shape;
}

void take_lane_from_outer(lanes& shape, std::span<const binding> views, int axis) {
  const auto remove = [&](index_t* values, index_t otherwise) {
    if (axis < 0) return otherwise;
    const index_t removed = values[axis];
    std::shift_left(values + axis, values + shape.outer_rank, 1);
    values[shape.outer_rank - 1] = 0;
    return removed;
  };
  for (const binding& view : views) view.part->stride = remove(view.part->outer_strides, 0);
  shape.length = remove(shape.outer_extents, 1);
  shape.count /= shape.length;
  if (axis >= 0) --shape.outer_rank;
}

operand dense_operand(const lanes& shape, address origin, index_t element_size) {
  operand dense{origin, element_size};
  index_t stride = shape.length * element_size;
  for (int axis = shape.outer_rank - 1; axis >= 0; --axis) {
    dense.outer_strides[axis] = stride;
    stride *= shape.outer_extents[axis];
  }
  return dense;
}

index_t start_bits(const lanes& shape, const operand& part) {
  index_t bits = part.origin.bits();
  for (int axis = 0; axis < shape.outer_rank; ++axis) bits |= part.outer_strides[axis];
  return bits;
}

}  // namespace stridewise::detail
