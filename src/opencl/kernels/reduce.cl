// One pass of a reduction. A group folds its piece of some lanes onto one tile, and then each of
// the tile's lanes into one result.

#include "opencl/kernels/arithmetic.clh"
#include "opencl/kernels/team.clh"
#include "opencl/kernels/tile.clh"

/// Leaves the result of each lane of `span` items, or of them all, in its first item.
INLINE void fold_items(value_t* values, uint span) {
  UNROLLED
  for (int bit = 0; bit < ITEM_BITS; ++bit) {
    if (1U << bit < span) {
      FOR_EACH_ITEM(i) {
        if (i % (2 << bit) == 0) values[i] = combine(values[i], values[i + (1 << bit)]);
      }
    }
  }
}

GROUP_KERNEL reduce(OUTPUT(to), walk to_moves, INPUT(from), walk from_moves, long from_stride,
                    grid tiles, __global const notes* more, lane_cut lane, order_masks order,
                    ulong least_code) {
  __local value_t slots[TILE_SLOTS];
  __local team_storage teams;
  const value_t identity = identity_of(least_code);
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const int length = min(lane.piece, lane.length - origin.offsets[3]);

  value_t values[ITEMS];
  FOR_EACH_ITEM(i) values[i] = identity;
  const spot source = first_spot(&from_moves);
  for (int done = 0; done < length; done += lane.span) {
    const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1] + done * from_stride);
    const uint room = origin.room + min((uint)(length - done), lane.span) - 1;
    FROM stored[ITEMS] = {0};
    FOR_EACH_INSIDE(&from_moves, source, room, &tiles, stored[i] = READ(FROM, from, at.offset))
    FOR_EACH_INSIDE(&from_moves, source, room, &tiles, values[i] = combine(values[i], enter(&order, stored[i])))
  }
  FOR_EACH_ITEM(i) slots[item_spot(&from_moves, source, i).slot] = values[i];
  meet();

  FOR_EACH_ITEM(i) values[i] = slots[own_slot(i)];
  fold_items(values, lane.span);
  values[0] = scan_team(values[0], identity, max(lane.span / ITEMS, 1U), &teams).all;
  FOR_EACH_ITEM(i) {
    if ((i & (lane.span - 1)) == 0) slots[own_slot(i)] = values[i];
  }
  meet();

  const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0]);
  const spot target = first_spot(&to_moves);
  FOR_EACH_INSIDE(&to_moves, target, origin.room, &tiles, WRITE(TO, to, at.offset) = leave(&order, slots[at.slot]))
}
