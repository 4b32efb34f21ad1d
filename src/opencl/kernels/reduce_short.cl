// A reduction of lanes so short that a work-item must take several to keep enough loads under way.

#include "opencl/kernels/arithmetic.clh"
#include "opencl/kernels/tile.clh"

GROUP_KERNEL reduce_short(OUTPUT(to), walk to_moves, INPUT(from), walk from_moves, long from_stride,
                          grid tiles, __global const notes* more, int length, order_masks order,
                          ulong least_code) {
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const spot source = first_spot(&from_moves);
  const spot target = first_spot(&to_moves);

  value_t values[ITEMS];
  FOR_EACH_ITEM(i) values[i] = identity_of(least_code);
  for (int k = 0; k < length; ++k) {
    const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1] + k * from_stride);
    FROM read[ITEMS] = {0};
    FOR_EACH_INSIDE(&from_moves, source, origin.room, &tiles, read[i] = READ(FROM, from, at.offset))
    FOR_EACH_ITEM(i) values[i] = combine(values[i], enter(&order, read[i]));
  }
  const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0]);
  FOR_EACH_INSIDE(&to_moves, target, origin.room, &tiles,
                  WRITE(TO, to, at.offset) = leave(&order, values[i]))
}
