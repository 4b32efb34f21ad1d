// Updates the interior of a complex field in an OpenCL kernel, and leaves its border alone.

#include <stridewise/stridewise.hpp>

#include <complex>
#include <iostream>
#include <vector>

namespace sw = stridewise;
using complex = std::complex<float>;

// The build defines this from opencl_complex_field.cl.
extern const char* const opencl_complex_field_cl;

int main() try {
  constexpr sw::index_t n = 20;
  const complex start{3e30F, 4e30F};
  const complex turn{0, 1};
  // The textbook formula for a quotient would overflow on these.
  const std::vector<complex> layers(n - 2, {1e30F, -2e30F});
  std::vector<complex> host(n * n, start);

  sw::queue q{sw::device{"opencl:0"}};
  sw::array<complex, 2> field{q, {n, n}};
  sw::array<complex> medium{q, layers.size()};
  sw::copy(q, sw::view{host.data(), {n, n}}, field);
  sw::copy(q, layers, medium);

  const auto interior = field.view().slice(0, 1, n - 1).slice(1, 1, n - 1);
  const sw::opencl::program program{q, opencl_complex_field_cl};
  sw::opencl::launch(q, program.kernel("propagate"), sw::nd_range::covering({n - 2, n - 2}, {4, 8}),
                     interior, medium.view().broadcast({n - 2, n - 2}), turn);

  sw::copy(q, field, sw::view{host.data(), {n, n}});
  for (sw::index_t i = 0; i < n; ++i) {
    for (sw::index_t j = 0; j < n; ++j) {
      const bool inside = 0 < i && i < n - 1 && 0 < j && j < n - 1;
      const complex expected = inside ? complex{-2, -1} : start;
      if (!(std::abs(host[i * n + j] - expected) < 1e-5F)) return 1;
    }
  }
  return 0;
} catch (const sw::error& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
