// Scans a chunk of some lanes, a tile at a time. `starts`, if present, holds the result of all that
// comes before each chunk. For a rounded sum the chunks' totals lie `to_totals` bytes from those,
// and come from this kernel too, so that they are added up in the same order.

#include "opencl/kernels/scan_part.clh"
#include "opencl/kernels/team.clh"
#include "opencl/kernels/tile.clh"

/// Scans the tile's lanes in place. `carry` is the running value of the work-item's chunk.
INLINE value_t scan_tile(__local value_t* slots, __local team_storage* teams, uint span,
                         scan_part chunk, value_t carry, value_t identity, bool exclusive) {
  value_t values[ITEMS];
  FOR_EACH_ITEM(i) {
    values[i] = slots[own_slot(i)];
    if (i > 0 && (i & (span - 1)) != 0) values[i] = combine(values[i - 1], values[i]);
  }
  const team_result team = scan_team(values[ITEMS - 1], identity, max(span / ITEMS, 1U), teams);
  const scan_part own = {result_in(chunk, combine(carry, team.before)),
                         result_in(chunk, combine(carry, team.through)), values[ITEMS - 1]};
  FOR_EACH_ITEM(i) {
    const value_t previous = i > 0 && (i & (span - 1)) != 0 ? values[i - 1] : identity;
    slots[own_slot(i)] = result_in(own, exclusive ? previous : values[i]);
  }
  return combine(carry, team.all);
}

/// For a group of one work-item. Short ranges keep the rounding errors near those of a tree.
INLINE value_t scan_serially(const order_masks* order, sw_const_global_cursor from,
                             long from_stride, sw_global_cursor to, long to_stride, int length,
                             scan_part chunk, value_t identity, bool exclusive, bool writes) {
  const int block_length = IS_ROUNDED_SUM ? 32 : length;
  value_t earlier = identity;
  for (int begin = 0; begin < length; begin += block_length) {
    value_t own = identity;
    const int end = min(begin + block_length, length);
#pragma unroll 8
    for (int i = begin; i < end; ++i) {
      const value_t previous = own;
      own = combine(own, enter(order, READ(FROM, from, i * from_stride)));
      value_t running = exclusive ? previous : own;
      if (IS_ROUNDED_SUM) running = combine(earlier, running);
      if (writes) WRITE(TO, to, i * to_stride) = leave(order, result_in(chunk, running));
    }
    earlier = combine(earlier, own);
  }
  return earlier;
}

GROUP_KERNEL scan(OUTPUT(to), walk to_moves, long to_stride, INPUT(from), walk from_moves,
                  long from_stride, OUTPUT(starts), walk start_moves, long start_stride,
                  long to_totals, grid tiles, __global const notes* more, lane_cut lane,
                  order_masks order, ulong least_code, int exclusive, int only_totals) {
  __local value_t slots[TILE_SLOTS];
  __local team_storage teams;
  const value_t identity = identity_of(least_code);
  // A GPU begins at the end, which its cache still holds from the reduction that made the starts.
  const uint number = TILE == 1 ? get_group_id(0) : get_num_groups(0) - 1 - get_group_id(0);
  const tile_origin origin = locate_tile(&tiles, more, number);
  const int length = min(lane.chunk, lane.length - origin.offsets[3]);

  const bool writes = !IS_ROUNDED_SUM || !only_totals;

  const spot start = first_spot(&start_moves);
  const bool is_chunk =
      lane.chunk < lane.length && is_inside(start, origin.room + lane.span - 1, &tiles);
  const long start_offset = origin.offsets[2] + start.offset;
  scan_part chunk = {identity, identity, identity};
  if (is_chunk && writes) {
    const sw_const_global_cursor own = INPUT_AT(starts, start_offset);
    chunk.start = READ(value_t, own, 0);
#if defined(EXTREME)
    chunk.start = encode(&order, chunk.start);
#elif IS_ROUNDED_SUM
    chunk.total = READ(value_t, own, to_totals);
    chunk.end = chunk.start + chunk.total;
    if (origin.offsets[3] + length < lane.length) chunk.end = READ(value_t, own, start_stride);
#endif
  }

  value_t carry = identity;
#if TILE == 1
  const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1]);
  const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0]);
  // The commonest case gets a loop of its own, with constants.
  if (!writes) {
    carry = scan_serially(&order, from, from_stride, to, 0, length, chunk, identity, false, false);
  } else if (from_stride == sizeof(FROM) && to_stride == sizeof(TO) && !exclusive) {
    scan_serially(&order, from, sizeof(FROM), to, sizeof(TO), length, chunk, identity, false, true);
  } else {
    scan_serially(&order, from, from_stride, to, to_stride, length, chunk, identity, exclusive,
                  true);
  }
#else
  const spot source = first_spot(&from_moves);
  const spot target = first_spot(&to_moves);
  for (int done = 0; done < length; done += lane.span) {
    const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1] + done * from_stride);
    const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0] + done * to_stride);
    const uint room = origin.room + min((uint)(length - done), lane.span) - 1;

    // What lies outside is zero and comes last in its lane, so it reaches no result.
    FROM stored[ITEMS] = {0};
    FOR_EACH_INSIDE(&from_moves, source, room, &tiles, stored[i] = READ(FROM, from, at.offset))
    FOR_EACH_ITEM(i) slots[item_spot(&from_moves, source, i).slot] = enter(&order, stored[i]);
    meet_in_global_memory();
    carry = scan_tile(slots, &teams, lane.span, chunk, carry, identity, exclusive);
    meet();
    if (writes) {
      FOR_EACH_INSIDE(&to_moves, target, room, &tiles,
                      WRITE(TO, to, at.offset) = leave(&order, slots[at.slot]))
    }
    NEXT_TILE;
  }
#endif
  if (!writes && is_chunk && work_item() % max(lane.span / ITEMS, 1U) == 0) {
    WRITE(value_t, OUTPUT_AT(starts, start_offset), to_totals) = carry;
  }
}
