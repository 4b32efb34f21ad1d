#pragma once

#include "core/jobs/tiling.hpp"
#include "core/layout/per_axis.hpp"
#include "opencl/runtime/stream.hpp"

namespace stridewise::detail::opencl {

/// The axes of a grid, of which a kernel's arguments hold only the first few.
class grid_builder {
 public:
  void add(const grid_axis& axis);
  index_t groups() const { return groups_; }
  /// Plans a write of the other axes to the notes.
  grid finish(stream& on, uint room = 0, uint guards = 0) const;

 private:
  per_axis<grid_axis> axes_;
  index_t groups_ = 1;
};

/// A grid with a group for each lane.
grid grid_of_lanes(stream& on, const lanes& shape, const std::array<operand, most_operands>& parts);

/// Grows the tiles in two operands' orders until they fill a group's.
void fill_tile(tiling& tiles, group_shape shape, int first_operand, int second_operand);

/// Spells a tiling out for a kernel. Each span is padded to a power of two, so that each bit of a
/// slot's number belongs to one axis, and an element's address is a sum over those bits.
class tile_plan {
 public:
  /// For work on single elements. The slots follow `to`'s order.
  tile_plan(const tiling& tiles, group_shape shape);
  /// For work along axis 0, in chunks of `chunk` elements. A lane's slots are neighbours.
  /// `chunk_strides` lie between the chunks, and the last operand counts positions in the lane.
  tile_plan(const tiling& tiles, group_shape shape, index_t chunk,
            const std::array<index_t, tiling::max_operands>& chunk_strides);

  index_t groups() const { return grid_.groups(); }
  grid finish_grid(stream& on) const { return grid_.finish(on, room_, guards_); }
  lane_cut lane() const;

  /// Visits an operand's elements in the order that `model` has in memory.
  walk walk_of(int operand, int model) const;
  walk walk_of(int operand) const { return walk_of(operand, operand); }
  /// As `walk_of`, but stays at the start of each element's lane.
  walk walk_of_lane_starts(int operand, int model) const;
  /// Visits the first elements of all lanes, and then their next ones.
  walk walk_across_lanes(int operand) const;
  /// Its first move brings each work-item to the lane that its own slots are in.
  walk walk_to_own_lane(int operand) const;

 private:
  /// The bits of one axis.
  struct field {
    int bits = 0;
    int slot_shift = 0;
    int place_shift = 0;
  };

  void lay_out(const tiling::axis_order& slot_order);
  void add_to_grid(int axis);
  walk walk_in(const tiling::axis_order& order, int operand, bool moves_along_lane = true) const;

  const tiling* tiles_;
  group_shape shape_;
  index_t chunk_ = 0;
  per_axis<field> fields_;
  field surplus_;  ///< The bits that no axis needs, which lead outside.
  uint room_ = 0;
  uint guards_ = 0;
  grid_builder grid_;
};

}  // namespace stridewise::detail::opencl
