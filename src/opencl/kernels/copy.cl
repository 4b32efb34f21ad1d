// Copies words of the type WORD. A tile is read in the source's order and written in the target's.

#include "opencl/kernels/tile.clh"

GROUP_KERNEL copy(OUTPUT(to), walk to_moves, INPUT(from), walk from_moves, grid tiles,
                  __global const notes* more) {
  __local WORD slots[TILE_SLOTS];
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0]);
  const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1]);

  const spot source = first_spot(&from_moves);
  WORD words[ITEMS] = {0};
  FOR_EACH_INSIDE(&from_moves, source, origin.room, &tiles, words[i] = READ(WORD, from, at.offset))
  FOR_EACH_ITEM(i) slots[item_spot(&from_moves, source, i).slot] = words[i];
  meet();
  const spot target = first_spot(&to_moves);
  FOR_EACH_INSIDE(&to_moves, target, origin.room, &tiles,
                  WRITE(WORD, to, at.offset) = slots[at.slot])
}
