// A kernel of your own, with views as arguments, cache hints, and a checked launch.

#include <stridewise/stridewise.hpp>

#include <iostream>
#include <vector>

namespace sw = stridewise;

__global__ void look_up(sw::view<const float> table, sw::view<const int> places,
                        sw::view<float> found) {
  const sw::index_t i = sw::cuda::global_index();
  if (i >= places.size()) return;
  // These two are touched once, so they should leave the cache to the table.
  const auto place = sw::with_hint<sw::load_hint::streaming>(places.begin());
  const auto result = sw::with_hint<sw::store_hint::streaming>(found.begin());
  result[i] = table(place[i]);
}

int main() try {
  sw::queue q{sw::device{"cuda:0"}};
  sw::array<float> table{q, 3};
  sw::array<int> places{q, 4};
  sw::array<float> found{q, 4};
  sw::copy(q, std::vector{0.5F, 1.5F, 2.5F}, table);
  sw::copy(q, std::vector{2, 0, 0, 1}, places);

  sw::cuda::launch(q, look_up, sw::nd_range::covering({places.size()}, {256}), table, places,
                   found);

  std::vector<float> result(4);
  sw::copy(q, found, result);
  return result == std::vector{2.5F, 0.5F, 0.5F, 1.5F} ? 0 : 1;
} catch (const sw::error& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
