// Updates one field of a struct array from another, and fetches that field alone.

#include <stridewise/stridewise.hpp>

#include <vector>

namespace sw = stridewise;

struct particle {
  float height;
  float speed;
  int id;
};

int main() {
  const sw::device best = sw::device::best();  // OpenCL cannot run a C++ lambda.
  sw::queue q{best.kind() == sw::device_kind::opencl ? sw::device{"cpu"} : best};
  const std::vector<particle> host{{10, -2, 0}, {20, 4, 1}};
  sw::array<particle> particles{q, host.size()};
  sw::copy(q, host, particles);

  const sw::view<float> heights = particles.view().field(&particle::height);
  const sw::view<const float> speeds = particles.view().field(&particle::speed);
  sw::for_each_index(q, {particles.size()},
                     [=] STRIDEWISE_HOST_DEVICE(sw::index_t i) { heights(i) += speeds(i) / 2; });

  std::vector<float> result(host.size());
  sw::copy(q, heights, result);
  return result == std::vector<float>{9, 22} ? 0 : 1;
}
