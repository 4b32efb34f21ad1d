// A `scatter_job` on words of the type WORD.

#include "opencl/kernels/indices.clh"

/// If indices repeat, the next of a lane lies `to_next` bytes further on. If not, that is 0.
GROUP_KERNEL scatter_words(OUTPUT(to), walk to_moves, INPUT(from), walk from_moves, INPUT(indices),
                           walk index_moves, grid tiles, __global const notes* more,
                           index_axis axis, long to_next, INPUT(validity)) {
  if (READ_COUNT(validity, 1) == 0) return;
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0]);
  const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1]);

  bool used[ITEMS] = {false};
  WORD words[ITEMS] = {0};
  const spot source = first_spot(&from_moves);
  FOR_EACH_INSIDE(&from_moves, source, origin.room, &tiles, used[i] = true)

  long positions[ITEMS];
  read_positions(&axis, INPUT_AT(indices, origin.offsets[2]), &index_moves, used, positions);
  if (to_next != 0) {
    long next[ITEMS];
    read_positions(&axis, INPUT_AT(indices, origin.offsets[2] + to_next), &index_moves, used, next);
    FOR_EACH_ITEM(i) used[i] &= next[i] != positions[i];
  }

  FOR_EACH_ITEM(i) {
    used[i] &= positions[i] >= 0;
    if (used[i]) words[i] = READ(WORD, from, item_spot(&from_moves, source, i).offset);
  }
  const spot target = first_spot(&to_moves);
  FOR_EACH_ITEM(i) {
    const long offset = item_spot(&to_moves, target, i).offset + positions[i] * axis.stride;
    if (used[i]) WRITE(WORD, to, offset) = words[i];
  }
}
