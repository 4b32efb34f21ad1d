// One pass of a reduction. A tile has one element for each work-item, and moves along a chunk of
// its lanes. Each work-item folds the elements that it passes, and then each lane's team their
// results.

#include "opencl/kernels/arithmetic.clh"
#include "opencl/kernels/team.clh"
#include "opencl/kernels/tile.clh"

/// So many loads are under way at once.
enum { batch = 8 };

INLINE value_t fold_batch(const order_masks* order, sw_const_global_cursor from, long step) {
  value_t values[2 * batch];  // A binary tree.
#pragma unroll
  for (int i = 0; i < batch; ++i, from = sw_const_global_advance(from, step)) {
    values[batch + i] = enter(order, READ(FROM, from, 0));
  }
#pragma unroll
  for (int i = batch - 1; i > 0; --i) values[i] = combine(values[2 * i], values[2 * i + 1]);
  return values[1];
}

INLINE value_t fold(const order_masks* order, value_t value, sw_const_global_cursor from, long step,
                    int count) {
#if GROUP == 1 && IS_EXACT
  // A CPU's compiler makes vectors of this loop.
  if (step == sizeof(FROM)) {
    for (long i = 0; i < count; ++i)
      value = combine(value, enter(order, READ(FROM, from, i * sizeof(FROM))));
    return value;
  }
#endif
  for (; count >= batch; count -= batch, from = sw_const_global_advance(from, batch * step)) {
    value = combine(value, fold_batch(order, from, step));
  }
#pragma unroll 4
  for (; count > 0; --count, from = sw_const_global_advance(from, step)) {
    value = combine(value, enter(order, READ(FROM, from, 0)));
  }
  return value;
}

GROUP_KERNEL reduce(OUTPUT(to), walk to_moves, INPUT(from), walk from_moves, long from_stride,
                    grid tiles, __global const notes* more, lane_cut lane, order_masks order,
                    ulong least_code) {
  __local value_t slots[TILE_SLOTS];
  __local team_storage teams;
  const value_t identity = identity_of(least_code);
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const int length = min(lane.chunk, lane.length - origin.offsets[3]);
  const uint span = GROUP == 1 ? 1 : lane.span;

  const spot source = first_spot(&from_moves);
  const int ahead =
      is_inside(source, origin.room + span - 1, &tiles) ? length - (source.place & (span - 1)) : 0;
  slots[source.slot] = fold(&order, identity, INPUT_AT(from, origin.offsets[1] + source.offset),
                            span * from_stride, (ahead + (int)span - 1) >> (31 - clz(span)));
  meet();

  const value_t result = scan_team(slots[own_slot(0)], identity, span, &teams).all;
  const spot target = first_spot(&to_moves);
  if (is_inside(target, origin.room, &tiles)) {
    WRITE(TO, OUTPUT_AT(to, origin.offsets[0]), target.offset) = leave(&order, result);
  }
}
