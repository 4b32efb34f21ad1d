// A `check_indices_job`.

#include "opencl/kernels/indices.clh"

/// `position_size` is 0 if there is no `to`.
GROUP_KERNEL check_indices(OUTPUT(to), walk to_moves, int position_size, INPUT(indices),
                           walk index_moves, grid tiles, __global notes* more, index_axis axis,
                           OUTPUT(validity), possible_fault possible) {
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const spot target = first_spot(&to_moves);
  bool used[ITEMS] = {false};
  FOR_EACH_INSIDE(&to_moves, target, origin.room, &tiles, used[i] = true)

  long positions[ITEMS];
  const long stray =
      read_positions(&axis, INPUT_AT(indices, origin.offsets[1]), &index_moves, used, positions);
  FOR_EACH_INSIDE(
      &to_moves, target, origin.room, &tiles,
      write_unsigned(OUTPUT_AT(to, origin.offsets[0] + at.offset), position_size, positions[i]))

  if (stray != 0) {
    __global uint* halves = sw_global_as(uint, OUTPUT_AT(validity, 0));
    atomic_xchg(&halves[0], 0);
    atomic_xchg(&halves[1], 0);
  }
  report_index(&axis, stray, &more->fault, possible);
}
