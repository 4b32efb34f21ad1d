// Mixes the three complex numbers at each point of a field, whatever the field's strides.

#include <stridewise/global_index.hpp>
#include <stridewise/view.hpp>

#include <cuda/std/complex>

namespace sw = stridewise;
using complex = cuda::std::complex<double>;

extern "C" __global__ void mix(complex* first, sw::index_t points, sw::index_t point_stride,
                               sw::index_t part_stride, const complex* entries) {
  const sw::view field{first, {points, 3}, sw::byte_strides{point_stride, part_stride}};
  const sw::view matrix{entries, {3, 3}};
  const sw::index_t i = sw::cuda::global_index();
  if (i >= points) return;

  const complex old[] = {field(i, 0), field(i, 1), field(i, 2)};
  for (int j = 0; j < 3; ++j) {
    field(i, j) = matrix(j, 0) * old[0] + matrix(j, 1) * old[1] + matrix(j, 2) * old[2];
  }
}
