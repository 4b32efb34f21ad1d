#include "opencl/tile_plan.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>

namespace stridewise::detail::opencl {
namespace {

/// Saturates, since `stream::launch` refuses so many anyway.
uint count_of(index_t groups) { return static_cast<uint>(std::min<index_t>(groups, UINT32_MAX)); }

tiling::axis_order lane_first(const tiling& tiles) {
  tiling::axis_order order(tiles.axes().size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

}  // namespace

void grid_builder::add(const grid_axis& axis) {
  axes_.push_back(axis);
  groups_ *= axis.groups;
}

grid grid_builder::finish(stream& on, uint room, uint guards) const {
  grid made{.axes = {}, .rank = 0, .room = room, .guards = guards};
  per_axis<grid_axis> others;
  for (const grid_axis& axis : axes_) {
    if (axis.groups == 1) continue;
    (made.rank < near_axes ? made.axes[made.rank] : others.push_back({})) = axis;
    ++made.rank;
  }
  on.write_note(offsetof(notes, axes), std::as_bytes(std::span{others.begin(), others.end()}));
  return made;
}

grid grid_of_lanes(stream& on, const lanes& shape,
                   const std::array<operand, most_operands>& parts) {
  grid_builder axes;
  for (int axis = shape.outer_rank - 1; axis >= 0; --axis) {
    grid_axis added{{}, static_cast<uint>(shape.outer_extents[axis]), 0};
    std::ranges::transform(parts, added.strides,
                           [&](const operand& part) { return part.outer_strides[axis]; });
    axes.add(added);
  }
  return axes.finish(on);
}

void fill_tile(tiling& tiles, group_shape shape, int first_operand, int second_operand) {
  tiles.grow(tiles.order_of(first_operand), tiles.order_of(second_operand), [&] {
    int bits = 0;
    for (const tiling::axis& axis : tiles.axes()) bits += bits_for(axis.span);
    return bits <= bits_for(shape.tile());
  });
}

tile_plan::tile_plan(const tiling& tiles, group_shape shape) : tiles_(&tiles), shape_(shape) {
  const tiling::axis_order order = tiles.order_of(tiling::to);
  lay_out(order);
  for (const int axis : order) add_to_grid(axis);
}

tile_plan::tile_plan(const tiling& tiles, group_shape shape, index_t chunk,
                     const std::array<index_t, tiling::max_operands>& chunk_strides)
    : tiles_(&tiles), shape_(shape), chunk_(chunk) {
  lay_out(lane_first(tiles));
  for (const int axis : tiles.order_of(tiling::from)) {
    if (axis > 0) {
      add_to_grid(axis);
    } else {
      const auto [to, from, third] = chunk_strides;
      grid_.add({{to, from, third, chunk}, count_of(divide_up(tiles.axes()[0].extent, chunk)), 0});
    }
  }
}

void tile_plan::lay_out(const tiling::axis_order& slot_order) {
  fields_ = per_axis<field>(slot_order.size());
  field next;
  const auto take = [&](int bits) {
    const field taken{bits, next.slot_shift, next.place_shift};
    if (bits > 0) {
      next.slot_shift += bits;
      next.place_shift += bits + 1;
      guards_ |= 1U << (next.place_shift - 1);
    }
    return taken;
  };
  for (const int axis : slot_order) fields_[axis] = take(bits_for(tiles_->axes()[axis].span));
  surplus_ = take(bits_for(shape_.tile()) - next.slot_shift);
  room_ = guards_;
}

void tile_plan::add_to_grid(int axis) {
  const tiling::axis& own = tiles_->axes()[axis];
  const int shift = fields_[axis].place_shift;
  room_ += static_cast<uint>(own.span - 1) << shift;
  grid_axis added{
      {}, count_of(own.tiles()), static_cast<uint>(own.tiles() * own.span - own.extent) << shift};
  for (int operand = 0; operand < tiling::max_operands; ++operand) {
    added.strides[operand] = own.span * own.strides[operand];
  }
  grid_.add(added);
}

lane_cut tile_plan::lane() const {
  return {tiles_->axes()[0].extent, chunk_, 1U << fields_[0].bits};
}

walk tile_plan::walk_in(const tiling::axis_order& order, int operand, bool moves_along_lane) const {
  walk moves{};
  int next = 0;
  const auto add = [&](const field& own, index_t stride) {
    for (int bit = 0; bit < own.bits; ++bit, ++next) {
      moves.strides[next] = stride * (index_t{1} << bit);
      moves.places[next] = 1U << (own.place_shift + bit);
      moves.slots[next] = static_cast<ushort>(padded_slot(1U << (own.slot_shift + bit)));
    }
  };
  for (const int axis : order) {
    add(fields_[axis], axis > 0 || moves_along_lane ? tiles_->axes()[axis].strides[operand] : 0);
  }
  add(surplus_, 0);
  return moves;
}

walk tile_plan::walk_of(int operand, int model) const {
  return walk_in(tiles_->order_of(model), operand);
}

walk tile_plan::walk_of_lane_starts(int operand, int model) const {
  return walk_in(tiles_->order_of(model), operand, false);
}

walk tile_plan::walk_across_lanes(int operand) const {
  tiling::axis_order order = lane_first(*tiles_);
  std::rotate(order.begin(), order.begin() + 1, order.end());
  return walk_in(order, operand);
}

walk tile_plan::walk_to_own_lane(int operand) const {
  walk moves = walk_in(lane_first(*tiles_), operand, false);
  const int item_bits = bits_for(shape_.items);
  std::shift_left(moves.strides, std::end(moves.strides), item_bits);
  std::shift_left(moves.places, std::end(moves.places), item_bits);
  return moves;
}

}  // namespace stridewise::detail::opencl
