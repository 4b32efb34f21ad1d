#include "cpu/lane_strips.hpp"

#include "core/numbers/unsigned.hpp"

#include <algorithm>
#include <cstdlib>

namespace stridewise::detail::cpu {
namespace {

/// The densest outer axis that is long, or else the longest.
int axis_across(const lanes& shape) {
  int chosen = shape.outer_rank - 1;
  for (int axis = chosen - 1; axis >= 0 && shape.outer_extents[chosen] < shortest_run; --axis) {
    if (shape.outer_extents[axis] > shape.outer_extents[chosen]) chosen = axis;
  }
  return std::max(chosen, 0);
}

}  // namespace

lane_strips::lane_strips(const lanes& shape)
    : shape_(shape),
      across_(axis_across(shape)),
      extent_(std::max<index_t>(shape.outer_extents[across_], 1)) {
  for (int axis = across_ + 1; axis < shape.outer_rank; ++axis)
    within_ *= shape.outer_extents[axis];
}

bool lane_strips::are_denser(const operand& part, index_t stride) const {
  return std::abs(part.outer_strides[across_]) < std::abs(stride);
}

void lane_strips::set_width(index_t lanes) { width_ = std::clamp<index_t>(lanes, 1, extent_); }

index_t lane_strips::count() const { return shape_.count / extent_ * divide_up(extent_, width_); }

lane_strips::strip lane_strips::operator[](index_t number) const {
  const index_t strips_across = divide_up(extent_, width_);
  const index_t first = number / within_ % strips_across * width_;
  return {(number / within_ / strips_across * extent_ + first) * within_ + number % within_,
          std::min(width_, extent_ - first)};
}

strip_part lane_strips::part_of(const operand& whole, strip own) const {
  if (!whole.present()) return {};
  return {shape_.start(whole, own.first_lane), whole.stride, whole.outer_strides[across_]};
}

}  // namespace stridewise::detail::cpu
