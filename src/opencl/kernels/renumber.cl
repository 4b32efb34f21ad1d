// A `renumber_step`.

#include "opencl/kernels/map.clh"

INLINE void renumber_one(sw_global_cursor to, sw_const_global_cursor groups, int size,
                         int group_bits, long chosen, long tail_group) {
  const long position = read_unsigned(sw_global_to_const(to), size);
  const long rank = position >> group_bits;
  const long group = rank < chosen
                         ? (long)read_unsigned(sw_const_global_advance(groups, rank * size), size)
                         : tail_group;
  write_unsigned(to, size, position + ((group - rank) << group_bits));
}

GROUP_KERNEL renumber(MAP_PARAMETERS, int index_size, int group_bits, long chosen,
                      long tail_group) {
  FOR_EACH_ELEMENT(renumber_one(to, from, index_size, group_bits, chosen, tail_group))
}
