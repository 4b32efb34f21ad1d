// A `gather_job` on words of the type WORD.

#include "opencl/kernels/indices.clh"

/// `first_index` is an offset in the buffer of the indices.
GROUP_KERNEL gather(OUTPUT(to), walk to_moves, INPUT(from), walk from_moves, INPUT(indices),
                    walk index_moves, grid tiles, __global notes* more, index_axis axis,
                    INPUT(count), long first_index, long index_count, possible_fault possible) {
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0]);
  const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1]);

  const long first_unused = first_index + READ_COUNT(count, index_count) * axis.type.size;
  const long end =
      count_buffer == 0 ? LONG_MAX : first_unused - (indices_offset + origin.offsets[2]);
  bool used[ITEMS] = {false};
  const spot index = first_spot(&index_moves);
  FOR_EACH_INSIDE(&index_moves, index, origin.room, &tiles, used[i] = at.offset < end)

  long positions[ITEMS];
  const long stray =
      read_positions(&axis, INPUT_AT(indices, origin.offsets[2]), &index_moves, used, positions);

  WORD words[ITEMS] = {0};
  const spot source = first_spot(&from_moves);
  const spot target = first_spot(&to_moves);
  FOR_EACH_ITEM(i) {
    const long picked = max(positions[i], 0L) * axis.stride;
    if (used[i]) words[i] = READ(WORD, from, item_spot(&from_moves, source, i).offset + picked);
  }
  FOR_EACH_ITEM(i) {
    if (used[i]) WRITE(WORD, to, item_spot(&to_moves, target, i).offset) = words[i];
  }
  report_index(&axis, stray, &more->fault, possible);
}
