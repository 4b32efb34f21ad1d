// A `copy_first_job` on words of the type WORD. The third operand counts positions in the lane.

#include "opencl/kernels/tile.clh"

GROUP_KERNEL copy_first(OUTPUT(to), walk to_moves, INPUT(from), walk from_moves,
                        walk position_moves, grid tiles, __global const notes* more, INPUT(count)) {
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0]);
  const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1]);
  const long count = READ(long, INPUT_AT(count, 0), 0);

  const spot target = first_spot(&to_moves);
  const spot source = first_spot(&from_moves);
  const spot position = first_spot(&position_moves);
  FOR_EACH_INSIDE(&to_moves, target, origin.room, &tiles, {
    if (origin.offsets[2] + item_spot(&position_moves, position, i).offset < count) {
      WRITE(WORD, to, at.offset) = READ(WORD, from, item_spot(&from_moves, source, i).offset);
    }
  })
}
