#include "support/hard_cases.hpp"
#include "support/selections.hpp"

#include <algorithm>
#include <limits>

namespace {

using testing::ElementsAre;
using testing::IsNan;
using enum arrangement;

SUITE_ON_EVERY_DEVICE(kth_value);

constexpr sort_kind kth = sort_kind::kth_value;

/// Often at or near an end, or in the middle.
index_t any_place(trial_maker& maker, index_t length) {
  const index_t near_start = maker.size_up_to(length) - 1;
  return maker.one_of(
      std::array{near_start, length - 1 - near_start, length / 2, maker.below(length)});
}

TEST_P(kth_value, counts_from_zero_and_ties_keep_their_order) {
  auto keys = upload<int>({6, 9, 6, 9, 6, 1, 2, 3, 4, 5});
  const auto rows = keys.view().reshaped({2, 5});
  sw::array<int> values{q(), 2};
  sw::array<int> indices{q(), 2};
  sw::kth_value(q(), rows, 1, values, indices);
  EXPECT_THAT(download(values), ElementsAre(6, 2));
  EXPECT_THAT(download(indices), ElementsAre(2, 1));
  sw::kth_value(q(), rows, 1, values.view().reshaped({2, 1}), indices,
                {.order = sw::order::descending});
  EXPECT_THAT(download(values), ElementsAre(9, 4));
  EXPECT_THAT(download(indices), ElementsAre(3, 3));
}

TEST_P(kth_value, nans_come_last_unless_asked) {
  auto keys = upload<float>({1, std::numeric_limits<float>::quiet_NaN(), 3});
  sw::array<float> value{q(), 1};
  sw::array<index_t> index{q(), 1};
  sw::kth_value(q(), keys, 2, value, index);
  EXPECT_THAT(download(value), ElementsAre(IsNan()));
  sw::kth_value(q(), keys, 2, value, index, {.nans = sw::nan_position::first});
  EXPECT_THAT(download(value), ElementsAre(3));
}

TEST_P(kth_value, every_place_of_a_short_lane) {
  for (int seed = 0; const index_t length : {1, 2, 9, 33, 130}) {
    for (index_t k = 0; k < length; ++k) {
      const trial made = trial_maker(++seed).make({9, length}, {.call = kth, .axis = 1, .k = k});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(kth_value, rows_and_columns_where_the_method_changes) {
  for (int seed = 1000; const auto& [shape, axis] : selection_shapes()) {
    trial_maker maker(++seed);
    const trial made = maker.make(shape, {.call = kth,
                                          .axis = axis,
                                          .layout = usual_layout(maker),
                                          .k = any_place(maker, shape[axis])});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(kth_value, every_type_in_every_pattern) {
  std::vector<sw::dtype> types(key_types.begin(), key_types.end());
  types.insert(types.end(), complex_types.begin(), complex_types.end());
  for (int seed = 2000; const sw::dtype type : types) {
    for (int kind = 0; kind < pattern_count; ++kind) {
      trial_maker maker(++seed);
      const index_t length = 100 * maker.size_up_to(900) + maker.below(100);
      const trial made = maker.make({length}, {.call = kth,
                                               .type = type,
                                               .keys = static_cast<pattern>(kind),
                                               .layout = maker.any_layout(),
                                               .k = any_place(maker, length)});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(kth_value, hard_cases_repeated) {
  trial_maker maker(1);
  for (const hard_case& hard : hard_cases()) {
    for (const index_t length : {33, 1025, 40001}) {
      const trial made =
          maker.make({length}, {.call = kth, .type = hard.type, .k = maker.below(length)});
      ASSERT_TRUE(hard.repeated_in(made).matches_oracle(q())) << hard.name;
    }
  }
}

TEST_P(kth_value, shapes_and_layouts) {
  for (int seed = 3000; seed < 3150; ++seed) {
    trial_maker maker(seed);
    const auto shape = random_shape(maker.random, 1 + seed % 4, 30000);
    const auto axis = static_cast<int>(maker.below(std::ssize(shape)));
    trial made = maker.make(shape, {.call = kth,
                                    .type = maker.any_type(),
                                    .axis = axis,
                                    .layout = shuffled,
                                    .k = any_place(maker, shape[axis])});
    if (seed % 5 == 0 && shape[axis] > 1) made.keys.strides[maker.below(std::ssize(shape))] = 0;
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(kth_value, lanes_of_millions) {
  const std::vector<recipe> recipes{
      {.type = sw::dtype::float32, .keys = pattern::normal_reals, .k = 1500000},
      {.type = sw::dtype::float16, .keys = pattern::specials, .k = 700000},
      {.type = sw::dtype::int64, .keys = pattern::rare_outliers, .k = 300000},
      {.type = sw::dtype::uint32, .keys = pattern::descending, .k = 999}};
  for (int seed = 4000; recipe wanted : recipes) {
    wanted.call = kth;
    wanted.layout = dense;
    trial_maker maker(++seed);
    const index_t length = std::max<index_t>(2 * wanted.k, 1 << 20) + maker.below(100000);
    ASSERT_TRUE(maker.make({length}, wanted).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(kth_value, outputs_over_the_keys_see_them_read_first) {
  for (int seed = 5000; const index_t length : {20, 5000, 70001}) {
    trial made = trial_maker(++seed).make(
        {3, length}, {kth, sw::dtype::int32, pattern::uniform, 1, dense, {}, {}, length / 3});
    // Each lane's results land on the keys of another lane.
    const index_t last_row = made.keys.offset + 8 * length;
    made.sorted = {sw::dtype::int32, last_row, {3, 1}, {-4 * length, 4}};
    made.indices = {sw::dtype::int32, last_row + 4, {3, 1}, {-4 * length, 4}};
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(kth_value, no_lanes_write_nothing) {
  EXPECT_TRUE(trial_maker(1).make({3, 0}, {.call = kth, .axis = 0, .k = 2}).matches_oracle(q()));
}

TEST_P(kth_value, bad_arguments_are_refused_and_nothing_is_written) {
  auto numbers = upload<int>({6, 5, 4, 3, 2, 1});
  auto outputs = upload(std::vector(32, 9));
  const sw::any_view keys = numbers.view().reshaped({2, 3});
  const auto output = [&](int at, const std::vector<index_t>& shape,
                          sw::dtype type = sw::dtype::int32) {
    return view_at(start_of(outputs.view().at(0, at)), type, shape);
  };
  const auto call = [&](index_t k, const sw::any_view& values, const sw::any_view& indices,
                        int axis = -1) {
    return [=, this] { sw::kth_value(q(), keys, k, values, indices, {.axis = axis}); };
  };
  const sw::any_view values = output(0, {2});
  const sw::any_view indices = output(16, {2});
  EXPECT_THAT(call(3, values, indices), refuses("kth_value: k is 3 but must be from 0 to 2"));
  EXPECT_THAT(call(-1, values, indices), refuses("k is -1"));
  EXPECT_THAT([&] { sw::kth_value(q(), keys.slice(1, 0, 0), 0, values, indices); },
              refuses("the lanes are empty"));
  EXPECT_THAT(call(0, output(0, {3}), indices), refuses("values has shape"));
  EXPECT_THAT(call(0, values, output(16, {2, 2})), refuses("indices has shape"));
  EXPECT_THAT(call(0, values, indices, 2), refuses<sw::axis_error>("axis 2 is out of range"));
  EXPECT_THAT(call(0, output(0, {2}, sw::dtype::float32), indices),
              refuses<sw::type_error>("values has type float32"));
  EXPECT_THAT(call(0, values, output(16, {2}, sw::dtype::int16)),
              refuses<sw::type_error>("indices has type int16"));
  EXPECT_THAT(call(0, values, output(1, {2})), refuses("overlap"));
  EXPECT_THAT(call(0, output(0, {1}).broadcast({2}), indices), refuses("overlap"));
  EXPECT_THAT(download(outputs), testing::Each(9));
}

}  // namespace
