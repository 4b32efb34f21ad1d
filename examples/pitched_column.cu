// Scales one column of a matrix whose rows are padded, then sorts it.

#include <stridewise/stridewise.hpp>

#include <vector>

namespace sw = stridewise;

int main() {
  const sw::device best = sw::device::best();  // OpenCL cannot run a C++ lambda.
  sw::queue q{best.kind() == sw::device_kind::opencl ? sw::device{"cpu"} : best};
  std::vector<float> host{1, 2, 3, 4, 5, 6};
  sw::array<float, 2> matrix{q, {3, 2}, sw::pitched};
  sw::copy(q, sw::view{host.data(), {3, 2}}, matrix);

  const sw::view<float> column = matrix.view().column(1);
  sw::for_each_index(q, {column.size()},
                     [=] STRIDEWISE_HOST_DEVICE(sw::index_t i) { column(i) *= -10; });
  sw::sort(q, column);

  sw::copy(q, matrix, sw::view{host.data(), {3, 2}});
  return host == std::vector<float>{1, -60, 3, -40, 5, -20} ? 0 : 1;
}
