#include "core/jobs/tiling.hpp"

#include <cstdlib>
#include <numeric>

namespace stridewise::detail {

tiling::tiling(const copy_job& job, index_t word_size, const operand& index_operand) {
  const index_t words = job.element.bytes() / word_size;
  if (words > 1 || job.shape.length == 1) axes_.push_back({words, {word_size, word_size, 0}, 1});
  if (job.shape.length > 1) {
    axes_.push_back({job.shape.length, {job.to.stride, job.from.stride, index_operand.stride}, 1});
  }
  add_outer_axes(job.shape, {&job.to, &job.from, &index_operand});
}

tiling::tiling(const lanes& shape, const operand& to_part, const operand& from_part,
               const operand& third_part) {
  axes_.push_back({shape.length, {to_part.stride, from_part.stride, third_part.stride}, 1});
  add_outer_axes(shape, {&to_part, &from_part, &third_part});
}

void tiling::add_outer_axes(const lanes& shape,
                            const std::array<const operand*, max_operands>& parts) {
  for (int outer = shape.outer_rank - 1; outer >= 0; --outer) {
    axis& added = axes_.push_back({shape.outer_extents[outer], {}, 1});
    std::ranges::transform(parts, added.strides.begin(),
                           [&](const operand* part) { return part->outer_strides[outer]; });
  }
}

index_t tiling::tiles() const {
  index_t product = 1;
  for (const axis& each : axes_) product *= each.tiles();
  return product;
}

index_t tiling::volume() const {
  index_t product = 1;
  for (const axis& each : axes_) product *= each.span;
  return product;
}

tiling::axis_order tiling::order_of(int operand) const {
  axis_order order(axes_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto width = [&](int number) { return std::abs(axes_[number].strides[operand]); };
  for (int* place = order.begin(); place != order.end(); ++place) {
    for (int* later = place + 1; later != order.end(); ++later) {
      if (width(*later) != 0 && width(*later) < width(*place)) std::iter_swap(place, later);
    }
  }
  return order;
}

index_t tiling::run_in(const axis_order& order) const {
  index_t run = 1;
  for (const int number : order) {
    run *= axes_[number].span;
    if (axes_[number].span < axes_[number].extent) break;
  }
  return run;
}

tiling::axis* tiling::first_cut_in(const axis_order& order) {
  for (const int number : order) {
    if (axes_[number].span < axes_[number].extent) return &axes_[number];
  }
  return nullptr;
}

tiling::buffer tiling::buffer_for(const axis_order& first, const axis_order& second,
                                  index_t slot_size, index_t row_bytes) const {
  const index_t banks = row_bytes / slot_size;
  index_t shared_run = 1;
  std::size_t fork = 0;
  for (; fork < first.size() && first[fork] == second[fork]; ++fork) {
    shared_run *= axes_[first[fork]].span;
  }
  // The buffer follows the order that goes on with the longer axis, and pads for the other one.
  const bool forks = fork < first.size();
  const bool follows_first = !forks || axes_[first[fork]].span >= axes_[second[fork]].span;
  const int crossing = forks ? (follows_first ? second : first)[fork] : -1;

  per_axis<index_t> strides(axes_.size());
  index_t stride = 1;
  for (const int number : follows_first ? first : second) {
    const index_t span = axes_[number].span;
    if (number == crossing && span > 1 && shared_run < banks) {
      stride = padded(stride, shared_run * divide_up(banks, shared_run * span));
    }
    strides[number] = stride * slot_size;
    stride *= span;
  }
  return {strides, stride * slot_size};
}

index_t padded(index_t stride, index_t unit) {
  const index_t odd_multiple = (divide_up(stride, unit) | 1) * unit;
  return 2 * odd_multiple <= 3 * stride ? odd_multiple : stride;
}

}  // namespace stridewise::detail
