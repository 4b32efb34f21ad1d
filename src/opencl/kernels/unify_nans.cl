// A `unify_nans_step`.

#include "opencl/kernels/map.clh"

INLINE bool is_nan_of_size(ulong bits, int size) {
  return size == 4 ? (uint)bits << 1 > UINT_MAX << 24 : bits << 1 > ULONG_MAX << 53;
}

INLINE void unify(sw_global_cursor to, sw_const_global_cursor from, int size) {
  const ulong real = read_bytes(from, size);
  const ulong imag = read_bytes(sw_const_global_advance(from, size), size);
  const bool has_nan = is_nan_of_size(real, size) || is_nan_of_size(imag, size);
  write_unsigned(to, size, has_nan ? ULONG_MAX : real);
  write_unsigned(sw_global_advance(to, size), size, has_nan ? ULONG_MAX : imag);
}

GROUP_KERNEL unify_nans(MAP_PARAMETERS, int part_size) {
  FOR_EACH_ELEMENT(unify(to, from, part_size))
}
