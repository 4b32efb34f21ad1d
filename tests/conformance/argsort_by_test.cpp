#include "support/hard_cases.hpp"

#include <cstdint>
#include <limits>

namespace {

using testing::ElementsAre;
using enum arrangement;

SUITE_ON_EVERY_DEVICE(sort_by_keys);

constexpr sort_kind argsort_by = sort_kind::argsort_by;
constexpr sw::order descending = sw::order::descending;
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

TEST_P(sort_by_keys, each_key_breaks_the_ties_of_those_before_it) {
  auto teams = upload<std::int8_t>({2, 1, 2, 1, 2, 1});
  auto scores = upload<float>({5, nan, 7, 3, 5, 4});
  sw::array<int> order{q(), 6};
  sw::argsort_by(q(), {teams, scores}, order);
  EXPECT_THAT(download(order), ElementsAre(3, 5, 1, 0, 4, 2));
  sw::argsort_by(q(), {teams, {scores, descending}}, order);
  EXPECT_THAT(download(order), ElementsAre(5, 3, 1, 2, 0, 4));
  const std::vector<sw::sort_key> keys{{teams, descending},
                                       {scores, descending, sw::nan_position::first}};
  sw::argsort_by(q(), keys, order);
  EXPECT_THAT(download(order), ElementsAre(2, 0, 4, 1, 5, 3));
}

TEST_P(sort_by_keys, keys_that_tie_with_different_bits_leave_it_to_the_next) {
  auto reals = upload<float>({-0.0F, 0, -0.0F, nan, -nan, nan});
  auto bytes = upload<std::uint8_t>({1, 2, 3, 255, 128, 4});
  auto ranks = upload<int>({3, 2, 1, 3, 2, 1});
  const sw::any_view truths = sw::any_view{bytes}.as(sw::dtype::boolean);
  sw::array<int> order{q(), 6};
  sw::argsort_by(q(), {reals, truths, ranks}, order);
  EXPECT_THAT(download(order), ElementsAre(2, 1, 0, 5, 4, 3));
}

TEST_P(sort_by_keys, fields_of_one_array_are_keys) {
  struct entry {
    std::int16_t year;
    double price;
  };
  auto entries = upload<entry>({{2001, 1.5}, {1999, 2}, {2001, 0.5}, {1999, 2}});
  sw::array<index_t> order{q(), 4};
  sw::argsort_by(q(), {entries.view().field(&entry::year), entries.view().field(&entry::price)},
                 order);
  EXPECT_THAT(download(order), ElementsAre(1, 3, 2, 0));
}

TEST_P(sort_by_keys, hard_cases_keep_their_order_before_and_after_a_constant_key) {
  auto seven = upload<int>({7});
  for (const hard_case& hard : hard_cases()) {
    auto bits = upload(hard.bits);
    const sw::sort_key key{view_at(start_of(bits), hard.type, {bits.size()}, {8}), hard.order,
                           hard.nans};
    const sw::sort_key constant{seven.view().broadcast({bits.size()})};
    for (const auto& keys :
         {std::vector{key}, std::vector{key, constant}, std::vector{constant, key}}) {
      sw::array<int> order{q(), bits.size()};
      sw::argsort_by(q(), keys, order);
      EXPECT_EQ(download(order), hard.expected) << hard.name;
    }
  }
}

TEST_P(sort_by_keys, hard_cases_repeated) {
  trial_maker maker(1);
  for (const hard_case& hard : hard_cases()) {
    for (const index_t size : {33, 512, 513, 8193, 15842}) {
      const trial made =
          maker.make({size}, {.call = argsort_by, .type = hard.type, .key_count = 2});
      ASSERT_TRUE(hard.repeated_in(made).matches_oracle(q())) << hard.name;
    }
  }
}

TEST_P(sort_by_keys, sizes_where_the_method_changes) {
  for (int seed = 0; const index_t size : edge_sizes()) {
    ASSERT_TRUE(trial_maker(++seed).make({size}, {.call = argsort_by}).matches_oracle(q()))
        << "seed " << seed;
  }
}

TEST_P(sort_by_keys, every_pair_of_types) {
  std::vector<sw::dtype> types(key_types.begin(), key_types.end());
  types.insert(types.end(), complex_types.begin(), complex_types.end());
  for (int seed = 1000; const sw::dtype major : types) {
    for (const sw::dtype minor : types) {
      trial_maker maker(++seed);
      trial made = maker.make(
          {700}, {.call = argsort_by, .type = major, .keys = pattern::specials, .key_count = 1});
      const placement second = made.memory.add(minor, {700});
      fill_keys(made.memory.on_host(second), pattern::specials, maker.random);
      made.later_keys = {{second, static_cast<sw::order>(maker.below(2)),
                          static_cast<sw::nan_position>(maker.below(2))}};
      ASSERT_TRUE(made.matches_oracle(q())) << name_of(major) << ", " << name_of(minor);
    }
  }
}

TEST_P(sort_by_keys, any_number_of_keys) {
  for (const index_t count : {1, 2, 3, 8, 9, 33, 70}) {
    // Each key is nearly constant, so that even the last one decides somewhere.
    trial_maker maker(count);
    trial made =
        maker.make({3000}, {.call = argsort_by, .keys = pattern::two_values, .key_count = 1});
    std::vector<key_placement> later;
    for (index_t i = 1; i < count; ++i) {
      const placement key = made.memory.add(maker.one_of(integer_types), {3000});
      std::vector<index_t> numbers(3000);
      for (index_t& number : numbers) number = maker.below(count) == 0 ? maker.below(5) - 2 : 0;
      write_integers(made.memory.on_host(key), numbers);
      later.push_back({key, static_cast<sw::order>(maker.below(2))});
    }
    made.later_keys = later;
    ASSERT_TRUE(made.matches_oracle(q())) << count << " keys";
  }
}

TEST_P(sort_by_keys, random_shapes_and_layouts) {
  for (int seed = 2000; seed < 2200; ++seed) {
    trial_maker maker(seed);
    const auto shape = random_shape(maker.random, 1 + seed % 4, 20000);
    const trial made = maker.make(
        shape, {.call = argsort_by, .type = maker.any_type(), .layout = maker.any_layout()});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_by_keys, random_segments) {
  for (int seed = 3000; seed < 3080; ++seed) {
    trial_maker maker(seed);
    const auto lengths = maker.mixed_lengths(maker.size_up_to(60), 30000);
    const trial made = maker.make_segments(lengths, {.call = argsort_by, .type = maker.any_type()});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_by_keys, long_lanes_and_many_lanes) {
  for (int seed = 4000;
       const auto& shape : std::vector<std::vector<index_t>>{{500001, 1}, {520, 331}, {2, 70000}}) {
    const trial made =
        trial_maker(++seed).make(shape, {.call = argsort_by, .axis = 0, .key_count = 2});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_by_keys, indices_over_any_key_see_it_read_first) {
  for (int seed = 5000; const index_t size : {6, 700, 20000}) {
    for (int variant = 0; variant < 6; ++variant) {
      trial_maker maker(++seed);
      trial made;
      std::vector<placement> keys;
      for (int i = 0; i < 3; ++i) {
        keys.push_back(made.memory.add(sw::dtype::int32, {size}));
        fill_keys(made.memory.on_host(keys.back()), pattern::specials, maker.random);
      }
      made.keys = keys[0];
      made.later_keys = {{keys[1], descending}, {keys[2]}};
      placement indices = keys[variant % 3];
      if (variant >= 3) indices = {indices.format, indices.offset + 4 * (size - 1), {size}, {-4}};
      made.indices = indices;
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_by_keys, empty_shapes_write_nothing) {
  for (const int axis : {0, 1}) {
    EXPECT_TRUE(
        trial_maker(axis).make({3, 0}, {.call = argsort_by, .axis = axis}).matches_oracle(q()));
  }
}

TEST_P(sort_by_keys, scratch_is_taken_before_anything_is_written) {
  trial_maker maker(2);
  for (const index_t count : {1, 2, 5}) {
    const trial made = maker.make({20000, 2}, {.call = argsort_by, .axis = 0, .key_count = count});
    EXPECT_TRUE(made.takes_scratch_before_it_writes(q().device()));
  }
}

TEST_P(sort_by_keys, bad_arguments_are_refused_and_nothing_is_written) {
  auto keys = upload<int>({3, 1, 2});
  auto longer = upload<int>({3, 1, 2, 0});
  auto order = upload<int>({9, 9, 9});
  const sw::any_view opaque = sw::any_view{keys}.as({sw::dtype::opaque, 4});
  const sw::any_view narrow = view_at(start_of(order), sw::dtype::int16, {3});
  const auto call = [&](const std::vector<sw::sort_key>& list, const sw::any_view& indices,
                        int axis = -1) {
    return [=, this] { sw::argsort_by(q(), list, indices, {.axis = axis}); };
  };
  EXPECT_THAT(call({}, order), refuses("argsort_by"));
  EXPECT_THAT(call({keys, longer}, order), refuses("shape"));
  EXPECT_THAT(call({keys, keys.view().reshaped({3, 1})}, order), refuses("shape"));
  EXPECT_THAT(call({longer, longer}, order), refuses("shape"));
  EXPECT_THAT(call({keys, opaque}, order), refuses("opaque"));
  EXPECT_THAT(call({keys, sw::view<int>{nullptr, 3}}, order), refuses("null"));
  EXPECT_THAT(call({keys, keys}, narrow), refuses("indices has type int16"));
  EXPECT_THAT(call({keys, keys}, order.view().slice(0, 0, 1).broadcast({3})), refuses("overlap"));
  EXPECT_THAT(call({keys, keys}, order, 1), refuses("axis 1 is out of range"));
  EXPECT_THAT(download(order), ElementsAre(9, 9, 9));
}

TEST_P(sort_by_keys, small_inputs_reach_every_method) {
  for (int seed = 6000;
       const auto& shape : std::vector<std::vector<index_t>>{{7, 90}, {600, 3}, {16000, 1}}) {
    const trial made =
        trial_maker(++seed).make(shape, {.call = argsort_by, .axis = 0, .key_count = 3});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
  EXPECT_TRUE(trial_maker(3)
                  .make_segments({3, 0, 40, 16000}, {.call = argsort_by, .key_count = 3})
                  .matches_oracle(q()));
}

}  // namespace
