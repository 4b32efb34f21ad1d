// Scans a piece of some lanes, a tile at a time. `starts`, if present, holds the result of all that
// comes before each piece.

#include "opencl/kernels/arithmetic.clh"
#include "opencl/kernels/team.clh"
#include "opencl/kernels/tile.clh"

/// Scans the tile's lanes in place. `carry` is the result so far of the work-item's lane.
INLINE value_t scan_tile(__local value_t* slots, __local team_storage* teams, uint span,
                         value_t carry, value_t identity, bool exclusive) {
  value_t values[ITEMS];
  FOR_EACH_ITEM(i) {
    values[i] = slots[own_slot(i)];
    if (i > 0 && (i & (span - 1)) != 0) values[i] = combine(values[i - 1], values[i]);
  }
  const team_result team = scan_team(values[ITEMS - 1], identity, max(span / ITEMS, 1U), teams);
  const value_t before = combine(carry, team.before);
  FOR_EACH_ITEM(i) {
    const value_t previous = i > 0 && (i & (span - 1)) != 0 ? values[i - 1] : identity;
    slots[own_slot(i)] = combine(before, exclusive ? previous : values[i]);
  }
  return combine(carry, team.all);
}

/// For a group of one work-item. Short stretches keep the rounding errors near those of a tree.
INLINE void scan_serially(const order_masks* order, sw_const_global_cursor from, long from_stride,
                          sw_global_cursor to, long to_stride, int length, value_t carry,
                          value_t identity, bool exclusive) {
  const int stretch = IS_EXACT ? length : 32;
  value_t earlier = identity;
  for (int begin = 0; begin < length; begin += stretch) {
    const value_t before = combine(carry, earlier);
    value_t own = identity;
    const int end = min(begin + stretch, length);
#pragma unroll 8
    for (int i = begin; i < end; ++i) {
      const value_t previous = own;
      own = combine(own, enter(order, READ(FROM, from, i * from_stride)));
      WRITE(TO, to, i * to_stride) = leave(order, combine(before, exclusive ? previous : own));
    }
    earlier = combine(earlier, own);
  }
}

GROUP_KERNEL scan(OUTPUT(to), walk to_moves, long to_stride, INPUT(from), walk from_moves,
                  long from_stride, INPUT(starts), walk start_moves, grid tiles,
                  __global const notes* more, lane_cut lane, order_masks order, ulong least_code,
                  int exclusive) {
  __local value_t slots[TILE_SLOTS];
  __local team_storage teams;
  const value_t identity = identity_of(least_code);
  // A GPU begins at the end, which its cache still holds from the reduction that made the starts.
  const uint number = TILE == 1 ? get_group_id(0) : get_num_groups(0) - 1 - get_group_id(0);
  const tile_origin origin = locate_tile(&tiles, more, number);
  const int length = min(lane.piece, lane.length - origin.offsets[3]);

  value_t carry = identity;
  const spot start = first_spot(&start_moves);
  if (lane.piece < lane.length && is_inside(start, origin.room + lane.span - 1, &tiles)) {
    carry = encode(&order, READ(value_t, INPUT_AT(starts, origin.offsets[2]), start.offset));
  }

#if TILE == 1
  const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1]);
  const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0]);
  // The commonest case gets a loop of its own, with constants.
  if (from_stride == sizeof(FROM) && to_stride == sizeof(TO) && !exclusive) {
    scan_serially(&order, from, sizeof(FROM), to, sizeof(TO), length, carry, identity, false);
  } else {
    scan_serially(&order, from, from_stride, to, to_stride, length, carry, identity, exclusive);
  }
#else
  const spot source = first_spot(&from_moves);
  const spot target = first_spot(&to_moves);
  for (int done = 0; done < length; done += lane.span) {
    const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1] + done * from_stride);
    const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0] + done * to_stride);
    const uint room = origin.room + min((uint)(length - done), lane.span) - 1;

    // What lies outside comes last in its lane, so it reaches no result.
    FROM stored[ITEMS] = {0};
    FOR_EACH_INSIDE(&from_moves, source, room, &tiles, stored[i] = READ(FROM, from, at.offset))
    FOR_EACH_ITEM(i) slots[item_spot(&from_moves, source, i).slot] = enter(&order, stored[i]);
    meet_in_global_memory();
    carry = scan_tile(slots, &teams, lane.span, carry, identity, exclusive);
    meet();
    FOR_EACH_INSIDE(&to_moves, target, room, &tiles,
                    WRITE(TO, to, at.offset) = leave(&order, slots[at.slot]))
    NEXT_TILE;
  }
#endif
}
