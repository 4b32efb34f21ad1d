// Finds the two shops nearest to each customer, then ranks each town's shops by stars and price.

#include <stridewise/stridewise.hpp>

#include <cstdint>
#include <vector>

namespace sw = stridewise;

struct shop {
  std::uint8_t stars;
  float price;
};

int main() {
  sw::queue q{sw::device::best()};
  const std::vector<float> miles{4, 1, 9, 2, 7,   // From the first customer to each of five shops,
                                 3, 8, 3, 6, 2};  // and from the second.
  sw::array<float, 2> distances{q, {2, 5}};
  sw::copy(q, sw::view{miles.data(), {2, 5}}, distances);

  sw::array<float, 2> least{q, {2, 2}};  // The outputs' extent is k.
  sw::array<int, 2> nearest{q, {2, 2}};
  sw::top_k(q, distances, least, nearest, {.order = sw::order::ascending});

  const std::vector<shop> listed{{3, 9.5F}, {5, 20}, {5, 12}, {2, 8}, {4, 8}};
  const std::vector<int> town_starts{0, 3, 5};  // Three shops in one town, and two in the next.
  sw::array<shop> shops{q, listed.size()};
  sw::array<int> towns{q, town_starts.size()};
  sw::copy(q, listed, shops);
  sw::copy(q, town_starts, towns);

  const auto stars = shops.view().field(&shop::stars);
  const auto prices = shops.view().field(&shop::price);
  sw::array<int> ranking{q, shops.size()};
  sw::argsort_by(q, {{stars, sw::order::descending}, prices}, ranking, {.segments = towns});

  std::vector<int> near(4);
  std::vector<int> best(5);
  sw::copy(q, nearest, sw::view{near.data(), {2, 2}});
  sw::copy(q, ranking, best);
  q.wait();  // It would throw if an offset decreased or passed the end.
  return near == std::vector{1, 3, 4, 0} && best == std::vector{2, 1, 0, 4, 3} ? 0 : 1;
}
