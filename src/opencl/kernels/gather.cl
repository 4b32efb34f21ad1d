// A `gather_job` on words of the type WORD.

#include "opencl/kernels/integers.clh"
#include "opencl/kernels/tile.clh"

GROUP_KERNEL gather(OUTPUT(to), walk to_moves, INPUT(from), walk from_moves, INPUT(indices),
                    walk index_moves, grid tiles, __global notes* more, integer_type index_type,
                    long extent, long stride, possible_fault possible) {
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const sw_global_cursor to = OUTPUT_AT(to, origin.offsets[0]);
  const sw_const_global_cursor from = INPUT_AT(from, origin.offsets[1]);
  const sw_const_global_cursor indices = INPUT_AT(indices, origin.offsets[2]);

  ulong chosen[ITEMS] = {0};
  const spot first_index = first_spot(&index_moves);
  FOR_EACH_INSIDE(
      &index_moves, first_index, origin.room, &tiles,
      chosen[i] = read_unsigned(sw_const_global_advance(indices, at.offset), index_type.size))

  long stray = 0;  // An index out of range, which 0 never is.
  FOR_EACH_ITEM(i) {
    const long index = widened(chosen[i], index_type);
    const ulong position = index < 0 && index_type.is_signed ? index + extent : index;
    if (position >= (ulong)extent && stray == 0) stray = index;
    chosen[i] = position < (ulong)extent ? position : 0;
  }

  WORD words[ITEMS] = {0};
  const spot source = first_spot(&from_moves);
  const spot target = first_spot(&to_moves);
  FOR_EACH_INSIDE(&from_moves, source, origin.room, &tiles,
                  words[i] = READ(WORD, from, at.offset + (long)chosen[i] * stride))
  FOR_EACH_INSIDE(&to_moves, target, origin.room, &tiles, WRITE(WORD, to, at.offset) = words[i])

  if (stray != 0 && claim_fault(&more->fault, possible)) {
    more->fault.is_signed = index_type.is_signed;
    more->fault.value = stray;
    more->fault.extent = extent;
  }
}
