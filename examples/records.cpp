// Orders an array of structs by one of their fields: first as indices, then by moving the structs.

#include <stridewise/stridewise.hpp>

#include <vector>

namespace sw = stridewise;

struct point {
  float x, y, z;
};

int main() {
  sw::queue q{sw::device::best()};
  std::vector<point> host{{1, 0, 9}, {2, 0, 5}, {3, 0, 7}};
  sw::array<point> points{q, host.size()};
  sw::copy(q, host, points);

  const sw::view<float> depths = points.view().field(&point::z);
  sw::array<int> nearest_first{q, points.size()};
  sw::argsort(q, depths, nearest_first);

  sw::radix_sorter<float, point> sorter{q, points.size()};  // Never allocates again.
  sorter.sort(depths, points);

  std::vector<int> order(host.size());
  sw::copy(q, nearest_first, order);
  sw::copy(q, points, host);
  return order == std::vector{1, 2, 0} && host[0].x == 2 ? 0 : 1;
}
