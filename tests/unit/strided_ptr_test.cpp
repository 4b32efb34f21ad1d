#include "support/on_device.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace {

static_assert(std::random_access_iterator<sw::strided_ptr<int>>);
static_assert(std::convertible_to<sw::strided_ptr<int>, sw::strided_ptr<const int>>);
static_assert(!std::convertible_to<sw::strided_ptr<const int>, sw::strided_ptr<int>>);

TEST(strided_ptr, sorts_with_the_standard_library) {
  std::array data{3, 0, 1, 0, 2, 0};
  const sw::strided_ptr first{data.data(), 2};
  std::ranges::sort(first, first + 3);
  EXPECT_THAT(data, testing::ElementsAre(1, 0, 2, 0, 3, 0));
}

TEST(strided_ptr, orders_in_the_direction_of_travel) {
  std::array data{1, 2, 3, 4, 5};
  for (const int stride : {-1, 0}) {
    const sw::strided_ptr begin{&data[4], stride};
    const sw::strided_ptr end = begin + 4;
    EXPECT_TRUE(begin < end && end > begin && begin <= end && begin != end);
    EXPECT_EQ(end - begin, 4);
  }
}

TEST(strided_ptr, compares_by_where_it_points_however_it_was_made) {
  std::array<int, 8> data{};
  const sw::strided_ptr stepped = sw::strided_ptr{data.data(), 2} + 3;
  const sw::strided_ptr<const int> direct{&data[6], sw::bytes{8}};
  EXPECT_TRUE(stepped == direct);
  EXPECT_EQ(direct - (stepped - 2), 2);
}

TEST(strided_ptr, takes_an_index_above_32_bits) {
  const char first = 0;
  const index_t far = (index_t{1} << 32) + 5;
  const auto address = [](const char& c) { return reinterpret_cast<index_t>(&c); };
  EXPECT_EQ(address(sw::strided_ptr{&first, 3}[far]) - address(first), 3 * far);
}

}  // namespace
