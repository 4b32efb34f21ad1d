#include "algorithms/reduced_shape.hpp"

#include "core/layout/queries.hpp"

namespace stridewise::detail {

any_layout reduced_shape(const any_layout& from, std::optional<int> axis, bool keeps_axes) {
  any_layout shape = any_layout::blank({}, 0);
  for (int own = 0; own < from.rank; ++own) {
    const bool goes = own == axis.value_or(own);
    if (!goes || keeps_axes) shape.append(goes ? 1 : from.extents[own], 0);
  }
  return shape;
}

void check_reduced_shape(const checker& check, const argument& to, const any_layout& from,
                         std::optional<int> axis) {
  const any_layout& given = layout_of(to.view);
  if (!axis) {
    if (given.size() == 1) return;
    check.refuse(to.name, " has shape ", describe_shape(given),
                 " but with no axis it must have one element");
  }
  const any_layout kept = reduced_shape(from, axis, true);
  const any_layout omitted = reduced_shape(from, axis, false);
  if (!same_extents(given, kept) && !same_extents(given, omitted)) {
    check.refuse(to.name, " has shape ", describe_shape(given), " but for axis ", *axis, " of ",
                 describe_shape(from), " it must have ", describe_shape(omitted), " or ",
                 describe_shape(kept));
  }
}

any_view with_axis_kept(const any_view& to, const any_layout& from, int axis) {
  any_layout kept = reduced_shape(from, axis, true);
  kept.origin = layout_of(to).origin;
  for (int other = 0; other < from.rank; ++other) {
    const bool moved_up = other > axis && to.rank() < from.rank;
    if (other != axis) kept.strides[other] = to.byte_stride(moved_up ? other - 1 : other);
  }
  return {kept, to.format()};
}

array_spec with_capacity(const char* call, const array_spec& from, std::optional<int> axis,
                         index_t capacity) {
  any_layout shape = axis ? layout_of(from) : any_layout::blank({}, 1);
  shape.extents[axis ? shape.resolve(call, *axis) : 0] = capacity;
  return {shape, from.format()};
}

std::optional<int> resolve_axis(const char* call, const any_layout& layout,
                                std::optional<int> axis) {
  if (!axis) return {};
  return layout.resolve(call, *axis);
}

}  // namespace stridewise::detail
