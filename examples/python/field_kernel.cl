// Mixes the three complex numbers at each point of a field, whatever the field's strides.

#include <stridewise.clh>

__kernel void mix_parts(SW_VIEW(sw_cfloat, 2, field), __global const sw_cfloat* matrix) {
  const long i = get_global_id(0);
  sw_cfloat old[3];
  for (int j = 0; j < 3; ++j) old[j] = SW_AT2(sw_cfloat, field, i, j);

  for (int j = 0; j < 3; ++j) {
    sw_cfloat sum = {0, 0};
    for (int k = 0; k < 3; ++k)
      sum = sw_cfloat_add(sum, sw_cfloat_multiply(matrix[3 * j + k], old[k]));
    SW_AT2(sw_cfloat, field, i, j) = sum;
  }
}
