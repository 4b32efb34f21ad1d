#include "core/launch/check_range.hpp"
#include "support/on_device.hpp"

#include <cstdint>

namespace {

using testing::ElementsAre;

constexpr sw::device_limits gpu{.max_dimensions = 3,
                                .max_group_extent = {1024, 1024, 64},
                                .max_group_size = 1024,
                                .max_group_count = {INT32_MAX, 65535, 65535},
                                .local_memory_bytes = 49152};

constexpr sw::device_limits five_dimensions{.max_dimensions = 5,
                                            .max_group_extent = {16, 8, 4, 3, 2},
                                            .max_group_size = 32,
                                            .max_group_count = {50, 40, 30, 20, 10}};

auto checking(const sw::nd_range& range, const sw::device_limits& limits) {
  return [=] { sw::check(range, limits); };
}

auto exceeds(const std::string& text) { return refuses<sw::limit_error>(text); }

TEST(nd_range, takes_any_integers_at_any_rank) {
  const sw::nd_range range{{std::size_t{8}, short{6}, index_t{1} << 40}, {2, 3U, 4L}};
  EXPECT_THAT(range.global(), ElementsAre(8, 6, index_t{1} << 40));
  EXPECT_THAT(range.group(), ElementsAre(2, 3, 4));
  EXPECT_EQ((sw::nd_range{{256}, {32}}.rank()), 1);
  EXPECT_EQ((sw::nd_range{{256, 32}}.rank()), 2);
  EXPECT_EQ(sw::nd_range{std::vector(12, 1)}.rank(), 12);
  EXPECT_THAT(sw::nd_range::covering({0, 64, 65}, {8, 32, 32}).global(), ElementsAre(0, 64, 96));
}

TEST(nd_range, refuses_what_no_device_could_run) {
  EXPECT_THAT(([] { sw::nd_range{{4, -1}}; }), refuses("a global extent is -1"));
  EXPECT_THAT(([] { sw::nd_range{{4}, {0}}; }), refuses("a group extent is 0"));
  EXPECT_THAT(([] { sw::nd_range{{4, 4}, {2}}; }),
              refuses("group has rank 1 but global has rank 2"));
  EXPECT_THAT([] { sw::nd_range{std::vector<int>{}}; }, refuses("no extents"));
  EXPECT_THAT([] { sw::nd_range{{4}}.with_local_memory(-1); }, refuses("-1 bytes"));
  EXPECT_THAT(([] { sw::nd_range::covering({INT64_MAX}, {2}); }), refuses("exceeds 63 bits"));
  EXPECT_THAT(checking({{100}, {32}}, gpu), refuses("32 does not divide the global extent 100"));
}

TEST(check, names_the_limit_its_value_and_the_request) {
  EXPECT_THAT(checking({{1, 1, 1, 1}}, gpu),
              exceeds("a range of 4 dimensions exceeds max_dimensions 3"));
  EXPECT_THAT(
      checking({{32, 32, 2}, {32, 32, 2}}, gpu),
      exceeds("launch: a group of 32 x 32 x 2 = 2048 work-items exceeds max_group_size 1024"));
  EXPECT_THAT(checking({{65, 1, 1}, {65, 1, 1}}, gpu),
              exceeds("extent 65 in a group of 65 x 1 x 1 exceeds max_group_extent[2] 64"));
  EXPECT_THAT(checking({{131072, 32}, {2, 32}}, gpu),
              exceeds("in groups of 2 make 65536 groups, which exceeds max_group_count[1] 65535"));
  EXPECT_THAT(checking(sw::nd_range{{1}}.with_local_memory(49153), gpu),
              exceeds("local memory of 49153 bytes exceeds local_memory_bytes 49152"));
}

TEST(check, allows_a_range_at_every_limit) {
  const sw::nd_range range{{64 * 65535, 65535, index_t{16} * INT32_MAX}, {64, 1, 16}};
  EXPECT_THAT(sw::check(range.with_local_memory(49152), gpu).group(), ElementsAre(64, 1, 16));
}

TEST(check, maps_the_last_dimension_to_x_on_a_device_of_five) {
  EXPECT_THAT(sw::check({{20, 20, 30, 40, 800}, {2, 1, 1, 1, 16}}, five_dimensions).group(),
              ElementsAre(2, 1, 1, 1, 16));
  EXPECT_THAT(checking({{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}}, five_dimensions),
              exceeds("max_group_extent[4] 2"));
  EXPECT_THAT(checking({{21, 1, 1, 1}, {1, 1, 1, 1}}, five_dimensions),
              exceeds("max_group_count[3] 20"));
  EXPECT_THAT(checking({std::vector(6, 1)}, five_dimensions),
              exceeds("6 dimensions exceeds max_dimensions 5"));
}

TEST(check, takes_eight_dimensions_and_huge_groups_on_the_cpu) {
  const sw::device_limits cpu = sw::device{"cpu"}.limits();
  EXPECT_EQ(sw::check({std::vector(8, 70001)}, cpu).group().size(), 8);
  EXPECT_THAT(checking({std::vector(9, 1)}, cpu), exceeds("max_dimensions 8"));

  sw::device_limits bounded = cpu;
  bounded.max_group_size = 1024;
  const std::vector wraps_to_zero(2, index_t{1} << 32);
  EXPECT_THAT(checking({wraps_to_zero, wraps_to_zero}, bounded), exceeds("max_group_size 1024"));
}

TEST(check, an_empty_range_has_no_groups_to_count) {
  EXPECT_TRUE(sw::check({{1000003, 0}}, gpu).empty());
  EXPECT_THAT(checking({{0}, {2048}}, gpu), exceeds("max_group_extent[0] 1024"));
}

TEST(check, knows_the_limits_of_a_kernel) {
  const sw::detail::kernel_limits kernel{.max_group_size = 128, .local_memory_bytes = 40000};
  const auto check = [&](const sw::nd_range& range) {
    return sw::detail::check_range(range, gpu, kernel, "cuda:0");
  };
  EXPECT_THAT(check({{4096}}).group(), ElementsAre(128));
  EXPECT_THAT(
      ([&] { check({{256}, {256}}); }),
      exceeds("a group of 256 work-items exceeds the kernel's max_group_size 128 on cuda:0"));
  EXPECT_THAT([&] { check(sw::nd_range{{1}}.with_local_memory(10000)); },
              exceeds("10000 bytes and the kernel's own 40000 exceeds local_memory_bytes 49152"));
}

TEST(check, chooses_a_good_group) {
  const auto chosen = [](const sw::nd_range& range) { return sw::check(range, gpu).group(); };
  EXPECT_THAT(chosen({{1 << 20}}), ElementsAre(256));
  EXPECT_THAT(chosen({{1000000}}), ElementsAre(160));
  EXPECT_THAT(chosen({{257 * 263}}), ElementsAre(263));
  EXPECT_THAT(chosen({{4096, 3}}), ElementsAre(64, 3));
  EXPECT_THAT(chosen({{70000, 256}}), ElementsAre(2, 128));
}

TEST(check, finds_a_group_whenever_one_exists) {
  const sw::device_limits small{.max_dimensions = 2,
                                .max_group_extent = {12, 8},
                                .max_group_size = 24,
                                .max_group_count = {9, 7}};
  for (int rows = 1; rows <= 60; ++rows) {
    for (int columns = 1; columns <= 110; ++columns) {
      bool exists = false;
      for (int y = 1; y <= 8; ++y) {
        for (int x = 1; x <= 12 && x * y <= 24; ++x) {
          exists |= rows % y == 0 && columns % x == 0 && rows / y <= 7 && columns / x <= 9;
        }
      }
      if (exists) {
        ASSERT_NO_THROW(sw::check({{rows, columns}}, small)) << rows << " x " << columns;
      } else {
        ASSERT_THROW(sw::check({{rows, columns}}, small), sw::limit_error);
      }
    }
  }
}

}  // namespace
