// Turns the phase of a field that has three complex numbers at each site.

#include <stridewise/stridewise.hpp>

#include <cuda/std/complex>

#include <array>
#include <complex>
#include <vector>

namespace sw = stridewise;

int main() {
  using site = std::array<std::complex<double>, 3>;
  std::vector<site> host(1000, site{{{1, 0}, {0, 2}, {3, 4}}});

  // The device's type is aligned to 16 bytes and the host's to 8. `copy` takes both.
  const sw::device best = sw::device::best();  // OpenCL cannot run a C++ lambda.
  sw::queue q{best.kind() == sw::device_kind::opencl ? sw::device{"cpu"} : best};
  sw::array<cuda::std::complex<double>, 2> memory{q, {host.size(), 3}};
  sw::copy(q, sw::view{host}.components(), memory);

  const auto field = memory.view();
  sw::for_each_index(q, {host.size(), 3}, [=] STRIDEWISE_HOST_DEVICE(sw::index_t i, sw::index_t j) {
    field(i, j) *= cuda::std::complex<double>{0, 1};
  });

  sw::copy(q, memory, sw::view{host}.components());
  return host == std::vector(1000, site{{{0, 1}, {-2, 0}, {-4, 3}}}) ? 0 : 1;
}
