#include "core/lanes.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace stridewise::detail {
namespace {

/// The axes of extent above 1, other than `skipped`, from the widest stride to the narrowest.
class memory_order {
 public:
  memory_order(const any_layout& layout, int skipped) {
    const auto width = [&](int axis) { return std::abs(layout.strides[axis]); };
    for (int axis = 0; axis < layout.rank; ++axis) {
      if (axis == skipped || layout.extents[axis] == 1) continue;
      int place = count_++;
      for (; place > 0 && width(axes_[place - 1]) < width(axis); --place) {
        axes_[place] = axes_[place - 1];
      }
      axes_[place] = axis;
    }
  }

  std::span<const int> axes() const { return {axes_.data(), static_cast<std::size_t>(count_)}; }

 private:
  std::array<int, max_rank> axes_{};
  int count_ = 0;
};

/// Makes every axis but `skipped` an outer one.
lanes merge_outer_axes(std::span<const binding> views, int skipped) {
  const any_layout& model = *views.front().layout;
  for (const auto& [layout, part] : views) *part = {.origin = layout->origin};

  lanes shape;
  const memory_order order{model, skipped};
  for (const int axis : order.axes()) {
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

bool is_aligned(const any_const_view& view) {
  return layout_of(view).alignment(view.element_size()) == view.element_size();
}

any_view dense_like(const any_const_view& model, address origin, element_format format,
                    int innermost) {
  any_layout layout = layout_of(model);
  layout.origin = origin;
  const memory_order order{layout, innermost};
  index_t stride = format.size();
  const auto place = [&](int axis) {
    layout.strides[axis] = stride;
    stride *= layout.extents[axis];
  };
  if (innermost >= 0) place(innermost);
  std::for_each(order.axes().rbegin(), order.axes().rend(), place);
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
  return std::ranges::any_of(memory_order{layout, axis}.axes(), [&](int other) {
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
  return {layout_of(view).broadcast<dynamic_rank>(model.rank(), layout_of(model).extents),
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
