#include "algorithms/joined_axes.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace stridewise::detail {
namespace {

per_axis<int> other_axes(int rank, const per_axis<int>& joined) {
  per_axis<int> others;
  for (int axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(joined, axis) == 0) others.push_back(axis);
  }
  return others;
}

any_layout with_axes(const any_layout& layout, const per_axis<int>& axes) {
  return layout.select<dynamic_rank>(static_cast<int>(axes.size()), [&](int i) { return axes[i]; });
}

}  // namespace

per_axis<int> axis_range(int begin, int end, int skipped) {
  per_axis<int> axes;
  for (int axis = begin; axis < end; ++axis) {
    if (axis != skipped) axes.push_back(axis);
  }
  return axes;
}

per_axis<int> resolve_axes(const char* call, const any_layout& layout, const axis_list& axes) {
  const std::optional<std::span<const int>> listed = axes.listed();
  per_axis<int> joined = axis_range(0, listed ? 0 : layout.rank);
  for (const int given : listed.value_or(std::span<const int>{})) {
    const int axis = layout.resolve(call, given);
    require(std::ranges::count(joined, axis) == 0, call, ": axis ", axis, " is given twice");
    joined.push_back(axis);
  }
  require(layout.rank - static_cast<int>(joined.size()) < max_rank, call, ": an input of rank ",
          int{layout.rank}, " needs an axis");
  std::ranges::sort(joined, std::greater{}, [&](int axis) {
    return layout.extents[axis] > 1 ? std::abs(layout.strides[axis]) : 0;
  });
  return joined;
}

std::optional<any_layout> join_axes(const any_layout& layout, const per_axis<int>& joined) {
  index_t length = 1;
  index_t stride = 0;
  for (std::size_t i = joined.size(); i-- > 0;) {
    const int axis = joined[i];
    if (layout.extents[axis] == 1) continue;
    if (length == 1) stride = layout.strides[axis];
    if (layout.strides[axis] != wrapped_product(stride, length) && layout.size() > 0) return {};
    length *= layout.extents[axis];
  }
  any_layout lanes = with_axes(layout, other_axes(layout.rank, joined));
  lanes.append(length, stride);
  return lanes;
}

any_const_view with_axes_joined(pipeline& work, const any_const_view& view,
                                const per_axis<int>& joined) {
  if (const auto lanes = join_axes(layout_of(view), joined)) return {*lanes, view.format()};

  per_axis<int> order = other_axes(view.rank(), joined);
  any_layout lanes = with_axes(layout_of(view), order);
  lanes.append(view.size() / lanes.size(), 0);
  for (const int axis : joined) order.push_back(axis);
  const any_layout from = with_axes(layout_of(view), order);
  const address room = layout_of(work.reserve(view, view.format())).origin;
  const auto dense = [&](const any_layout& shape) {
    return any_view{any_layout::dense(room, view.element_size(), shape.rank, shape.extents),
                    view.format()};
  };
  work.copy({from, view.format()}, dense(from));
  return dense(lanes);
}

any_const_view flattened(pipeline& work, const any_const_view& view) {
  return with_axes_joined(work, view, axis_range(0, view.rank()));
}

}  // namespace stridewise::detail
