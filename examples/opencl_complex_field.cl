#include <stridewise.clh>

// Turns each site of a field by `turn`, and divides it by the medium there.
__kernel void propagate(SW_VIEW(sw_cfloat, 2, field), SW_VIEW(const sw_cfloat, 2, medium),
                        sw_cfloat turn) {
  const long i = get_global_id(1), j = get_global_id(0);
  if (i >= SW_EXTENT(field, 0) || j >= SW_EXTENT(field, 1)) return;

  __global sw_cfloat* site = &SW_AT2(sw_cfloat, field, i, j);
  *site = sw_cfloat_divide(sw_cfloat_multiply(*site, turn), SW_AT2(const sw_cfloat, medium, i, j));
}
