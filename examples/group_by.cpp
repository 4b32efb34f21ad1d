// Adds up the sales of each shop, with room for more shops than there turn out to be.

#include <stridewise/stridewise.hpp>

#include <vector>

namespace sw = stridewise;

struct sale {
  int shop;
  float amount;
};

int main() {
  sw::queue q{sw::device::best()};
  const std::vector<sale> listed{{70, 2.5F}, {31, 4}, {70, 1}, {12, 8}, {31, 0.5F}};
  sw::array<sale> sales{q, listed.size()};
  sw::copy(q, listed, sales);

  sw::array<int> shops{q, sales.size()};  // There cannot be more shops than sales.
  sw::array<double> totals{q, sales.size()};
  sw::array<int> count{q, 1};
  sw::reduce_by_key(q, sales.view().field(&sale::shop), sales.view().field(&sale::amount), shops,
                    totals, count, sw::op::sum);

  int found = 0;
  sw::copy(q, count, sw::view{&found, 1});  // The first wait for the device.
  std::vector<double> takings(found);
  sw::copy(q, totals.view().slice(0, 0, found), takings);
  return takings == std::vector{8.0, 4.5, 3.5} ? 0 : 1;
}
