#include "support/on_device.hpp"

#include <array>
#include <cstdint>
#include <numeric>

namespace {

SUITE_ON_EVERY_DEVICE(pitched_array);

TEST_P(pitched_array, starts_each_row_at_a_multiple_of_256_bytes) {
  const sw::array<std::array<float, 3>, 3> volume{q(), {2, 5, 30}, sw::pitched};
  EXPECT_EQ(start_of(volume).bits() % 256, 0);
  EXPECT_EQ(volume.byte_stride(2), 12);
  EXPECT_EQ(volume.byte_stride(1), 512);
  EXPECT_EQ(volume.byte_stride(0), 5 * 512);
  EXPECT_EQ((sw::array<int, 2>{q(), {3, 64}, sw::pitched}.byte_stride(0)), 256);
  EXPECT_EQ((sw::array<int, 2>{q(), {3, 0}, sw::pitched}.size()), 0);
  EXPECT_EQ((sw::array<int>{q(), {3}, sw::pitched}.size()), 3);
  EXPECT_THAT(([&] { sw::array<char, 2>{q(), {INT64_MAX / 100, 1}, sw::pitched}; }),
              refuses("exceeds 63 bits"));
}

TEST_P(pitched_array, is_copied_and_sorted_like_any_other) {
  std::vector<int> host(700 * 5);
  std::iota(host.begin(), host.end(), 0);
  const sw::view rows{host.data(), {700, 5}};
  sw::array<int, 2> table{q(), {700, 5}, sw::pitched};
  sw::copy(q(), rows.reversed(0), table);
  sw::sort(q(), table, {.axis = 0});
  std::vector<int> sorted(host.size());
  sw::copy(q(), table, sw::view{sorted.data(), {700, 5}});
  EXPECT_EQ(sorted, host);
}

SUITE_ON_EVERY_DEVICE(array_of_rank_0);

TEST_P(array_of_rank_0, holds_one_element) {
  std::vector<double> host{2.5, 0};
  const sw::view<double, 0> first = sw::view{host}.at(0, 0);
  sw::array<double, 0> scalar{q(), first.extents()};
  sw::copy(q(), first, scalar);
  sw::copy(q(), scalar, sw::view{host}.at(0, 1));
  EXPECT_EQ(host[1], 2.5);
}

}  // namespace
