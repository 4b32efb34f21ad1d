// Sorts one column of a table in place, on the best device present.

#include <stridewise/stridewise.hpp>

#include <vector>

namespace sw = stridewise;

int main() {
  sw::queue q{sw::device::best()};
  std::vector<float> host{1, 30, 2, 10, 3, 20};
  sw::array<float, 2> table{q, {3, 2}};

  sw::copy(q, sw::view{host.data(), {3, 2}}, table);
  sw::sort(q, table.view().column(1), {.order = sw::order::descending});
  sw::copy(q, table, sw::view{host.data(), {3, 2}});
  q.wait();

  return host == std::vector<float>{1, 30, 2, 20, 3, 10} ? 0 : 1;
}
