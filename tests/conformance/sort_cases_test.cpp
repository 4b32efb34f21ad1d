// Inputs on which sorts have gone wrong elsewhere. Each is checked against its known result, then
// repeated to every size at which a back end changes method and checked against the oracle.

#include "support/trial.hpp"

#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>

namespace {

using testing::ElementsAre;
using testing::IsNan;

const sw::sort_options descending{.order = sw::order::descending};
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

class sort_cases : public on_device {
 protected:
  template <class Key>
  std::vector<Key> sorted(const std::vector<Key>& keys, const sw::sort_options& options = {}) {
    check_repeated(keys, options, false);
    auto data = upload(keys);
    sw::sort(q(), data, options);
    return download(data);
  }

  template <class Key>
  std::vector<int> order_of(const std::vector<Key>& keys, const sw::sort_options& options = {}) {
    check_repeated(keys, options, true);
    return order_of_view(upload(keys).view(), options);
  }

  std::vector<int> order_of_view(const sw::any_const_view& keys,
                                 const sw::sort_options& options = {}) {
    sw::array<int> indices{q(), keys.size()};
    sw::argsort(q(), keys, indices, options);
    return download(indices);
  }

 private:
  template <class Key>
  void check_repeated(const std::vector<Key>& keys, const sw::sort_options& options,
                      bool with_indices) {
    for (const index_t size : edge_sizes()) {
      trial made;
      made.options = options;
      made.keys = made.memory.add(sw::dtype_of_v<Key>, {size});
      made.sorted = made.memory.add(sw::dtype_of_v<Key>, {size});
      if (with_indices) made.indices = made.memory.add(sw::dtype::int64, {size});
      for (std::size_t i = 0; std::byte* key : elements_of(made.memory.on_host(made.keys))) {
        std::memcpy(key, &keys[i++ % keys.size()], sizeof(Key));
      }
      EXPECT_TRUE(made.matches_oracle(q())) << "repeated to " << size;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, sort_cases, every_device(), device_label);

TEST_P(sort_cases, nans_of_either_sign_tie_at_the_end) {
  const auto expected = ElementsAre(2, 4, 0, 1, 3);
  EXPECT_THAT(order_of<float>({2, -nan, -infinity, nan, 1}), expected);
  EXPECT_THAT(order_of<double>({2, -double{nan}, -double{infinity}, nan, 1}), expected);
  EXPECT_THAT(order_of<sw::float16>({{0x4000}, {0xfe00}, {0xfc00}, {0x7e00}, {0x3c00}}), expected);
  EXPECT_THAT(order_of<sw::bfloat16>({{0x4000}, {0xffc0}, {0xff80}, {0x7fc0}, {0x3f80}}), expected);
}

TEST_P(sort_cases, zeros_of_either_sign_tie) {
  EXPECT_THAT(order_of<float>({0, -0.0F, -1, 0, -0.0F}), ElementsAre(2, 0, 1, 3, 4));
}

TEST_P(sort_cases, descending_keeps_ties_in_input_order) {
  EXPECT_THAT(order_of<int>({4, 7, 4, 7}, descending), ElementsAre(1, 3, 0, 2));
}

TEST_P(sort_cases, descending_leaves_nans_at_the_chosen_end) {
  EXPECT_THAT(sorted<float>({1, nan, 3}, descending), ElementsAre(3, 1, IsNan()));
  EXPECT_THAT(
      sorted<float>({1, nan, 3}, {.order = sw::order::descending, .nans = sw::nan_position::first}),
      ElementsAre(IsNan(), 3, 1));
}

TEST_P(sort_cases, descending_puts_the_least_integer_last) {
  EXPECT_THAT(sorted<std::int8_t>({5, -128, 3, 127}, descending), ElementsAre(127, 5, 3, -128));
}

TEST_P(sort_cases, padding_is_never_taken_for_the_greatest_key) {
  for (const index_t size : edge_sizes()) {
    std::vector<int> positions(size + 18);
    std::iota(positions.begin(), positions.end(), 0);
    auto keys = upload(std::vector(positions.size(), UINT64_MAX));
    auto values = upload(positions);
    sw::sort_by_key(q(), keys, values);
    EXPECT_EQ(download(values), positions);
  }
}

TEST_P(sort_cases, a_bit_range_keeps_ties_in_input_order) {
  EXPECT_THAT(sorted<std::uint32_t>({3, 1, 2}, {.bits = {0, 0}}), ElementsAre(3, 1, 2));
  EXPECT_THAT(sorted<std::uint64_t>({3, 1, 2}, {.bits = {64, 64}}), ElementsAre(3, 1, 2));
  EXPECT_THAT(sorted<std::uint16_t>({0x21, 0x112, 0x20, 0x11}, {.bits = {4, 8}}),
              ElementsAre(0x112, 0x11, 0x21, 0x20));
}

TEST_P(sort_cases, any_nonzero_byte_is_true) {
  auto bytes = upload<std::uint8_t>({2, 0, 255, 1, 0});
  const sw::any_view keys = sw::any_view{bytes}.as(sw::dtype::boolean);
  EXPECT_THAT(order_of_view(keys), ElementsAre(1, 4, 0, 2, 3));
  EXPECT_THAT(order_of_view(keys, descending), ElementsAre(0, 2, 3, 1, 4));
}

TEST_P(sort_cases, the_least_time_orders_as_nan) {
  auto ticks = upload<std::int64_t>({5, INT64_MIN, -7});
  EXPECT_THAT(order_of_view(sw::any_view{ticks}.as(sw::dtype::time64)), ElementsAre(2, 0, 1));
}

TEST_P(sort_cases, a_broadcast_key_keeps_input_order) {
  auto seven = upload<int>({7});
  EXPECT_THAT(order_of_view(seven.view().broadcast({3})), ElementsAre(0, 1, 2));
  for (const index_t size : edge_sizes()) {
    std::vector<int> positions(size);
    std::iota(positions.begin(), positions.end(), 0);
    EXPECT_EQ(order_of_view(seven.view().broadcast({size})), positions);
  }
}

TEST_P(sort_cases, a_negative_stride_counts_from_its_own_start) {
  auto keys = upload<int>({9, 4, 7, 1});
  EXPECT_THAT(order_of_view(keys.view().reversed(0)), ElementsAre(0, 2, 1, 3));
}

TEST_P(sort_cases, a_strided_output_leaves_its_gaps_alone) {
  auto slots = upload(std::vector(6, 9));
  sw::sort_copy(q(), upload<int>({3, 1, 2}), slots.view().slice(0, 0, 6, 2));
  EXPECT_THAT(download(slots), ElementsAre(1, 9, 2, 9, 3, 9));
}

TEST_P(sort_cases, sort_copy_onto_itself) {
  std::vector<int> ascending(2000000);
  std::iota(ascending.begin(), ascending.end(), 0);
  auto keys = upload(std::vector(ascending.rbegin(), ascending.rend()));
  sw::sort_copy(q(), keys, keys);
  EXPECT_EQ(download(keys), ascending);
}

TEST_P(sort_cases, outputs_that_overlap_the_keys_see_them_read_first) {
  std::mt19937_64 random{1};
  for (const index_t size : edge_sizes()) {
    for (const bool as_indices : {false, true}) {
      for (const bool backwards : {false, true}) {
        trial made;
        placement block = made.memory.add(sw::dtype::int32, {size + 3});
        fill_keys(made.memory.on_host(block), pattern::uniform, random);
        block.extents = {size};
        made.keys = block;
        block.offset += backwards ? 4 * size : 12;
        block.strides = {backwards ? -4 : 4};
        (as_indices ? made.indices : made.sorted) = block;
        EXPECT_TRUE(made.matches_oracle(q())) << size;
      }
    }
  }
}

TEST_P(sort_cases, empty_shapes_are_fine_along_each_axis) {
  sw::array<float, 2> keys{q(), {3, 0}};
  EXPECT_NO_THROW(sw::sort(q(), keys, {.axis = 0}));
  EXPECT_NO_THROW(sw::sort(q(), keys, {.axis = 1}));
}

TEST_P(sort_cases, more_rows_than_a_grid_dimension_holds) {
  std::vector<int> host(140000);
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = i % 2 == 0 ? 1 : 0;
  auto keys = upload(host);
  sw::sort(q(), keys.view().reshaped({70000, 2}));
  EXPECT_EQ(download(keys), std::vector(host.rbegin(), host.rend()));
}

struct point {
  float x, y, z;
  friend bool operator==(point, point) = default;
};

TEST_P(sort_cases, records_sort_by_a_field_of_their_own) {
  auto points = upload<point>({{1, 2, 9}, {3, 4, 5}, {6, 7, 9}, {8, 9, 0}});
  sw::sort_by_key(q(), points.view().field(&point::z), points);
  EXPECT_THAT(download(points),
              ElementsAre(point{8, 9, 0}, point{3, 4, 5}, point{1, 2, 9}, point{6, 7, 9}));
}

TEST_P(sort_cases, two_fields_of_one_array_are_keys_and_values) {
  auto points = upload<point>({{1, 2, 9}, {3, 4, 5}});
  sw::sort_by_key(q(), points.view().field(&point::z), points.view().field(&point::x));
  EXPECT_THAT(download(points), ElementsAre(point{3, 2, 5}, point{1, 4, 9}));
}

TEST_P(sort_cases, rows_sort_by_one_of_their_columns) {
  std::mt19937_64 random{2};
  for (const index_t size : edge_sizes()) {
    for (const spacing how : {spacing{}, spacing{.gap = 3}, spacing{.column_major = true}}) {
      trial made;
      const placement table = made.memory.add(sw::dtype::int16, {size, 3}, how);
      made.values = table;
      made.keys = {table.format, table.offset + table.strides[1], {size}, {table.strides[0]}};
      fill_keys(made.memory.on_host(made.keys), pattern::thousand_values, random);
      EXPECT_TRUE(made.matches_oracle(q())) << size;
    }
  }
}

}  // namespace
