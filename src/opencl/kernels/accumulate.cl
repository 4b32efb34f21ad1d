// An `accumulate_job`. What `to` holds is read as the type HELD, and widened by WIDEN_HELD.

#include "opencl/kernels/arithmetic.clh"
#include "opencl/kernels/indices.clh"

/// The third operand counts the places along a lane.
GROUP_KERNEL accumulate(OUTPUT(to), walk to_moves, INPUT(from), walk from_moves, walk place_moves,
                        grid tiles, __global const notes* more, INPUT(indices), long index_stride,
                        index_axis axis, order_masks order, long length, INPUT(count),
                        INPUT(validity)) {
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const long ahead = READ_COUNT(count, length) - origin.offsets[2];
  if (ahead <= 0 || READ_COUNT(validity, 1) == 0) return;
  const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0]);
  const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1]);
  const sw_const_global_cursor indices = INPUT_AT(indices, origin.offsets[2] * index_stride);

  bool used[ITEMS] = {false};
  long places[ITEMS] = {0};
  const spot place = first_spot(&place_moves);
  FOR_EACH_INSIDE(&place_moves, place, origin.room, &tiles, {
    used[i] = at.offset < ahead;
    places[i] = used[i] ? at.offset : 0;
  })
  long positions[ITEMS];
  WITH_UNSIGNED(axis.type.size,
                FOR_EACH_ITEM(i) positions[i] = READ(unsigned_t, indices, places[i] * index_stride))
  find_positions(&axis, positions);

  long offsets[ITEMS];
  HELD held[ITEMS] = {0};
  FROM added[ITEMS] = {0};
  const spot target = first_spot(&to_moves);
  const spot source = first_spot(&from_moves);
  FOR_EACH_ITEM(i) {
    used[i] &= positions[i] >= 0;
    offsets[i] = item_spot(&to_moves, target, i).offset + positions[i] * axis.stride;
    if (used[i]) {
      held[i] = READ(HELD, sw_global_to_const(to), offsets[i]);
      added[i] = READ(FROM, from, item_spot(&from_moves, source, i).offset);
    }
  }
  FOR_EACH_ITEM(i) {
    const value_t before = encode(&order, (number_t)WIDEN_HELD(held[i]));
    const value_t after = combine(before, enter(&order, added[i]));
    if (used[i]) WRITE(TO, to, offsets[i]) = leave(&order, after);
  }
}
