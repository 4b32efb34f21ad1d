// `top_k` against the oracle. It may discard groups of 8 to 256 neighbours by their best keys, in
// lanes at least 32 k long, so the inputs put ties and winners where that could go wrong.

#include "support/selections.hpp"
#include "support/trial_maker.hpp"

#include <algorithm>

namespace {

using enum arrangement;

SUITE_ON_EVERY_DEVICE(sort_top_k_random);

constexpr sort_kind top_k = sort_kind::top_k;

/// Picks `k` of these numbers, the greatest and then the least.
void check_lane(sw::queue& q, const std::vector<index_t>& numbers, index_t k) {
  trial made = trial_maker(k).make(
      {std::ssize(numbers)}, {top_k, sw::dtype::int32, pattern::all_equal, 0, dense, {}, {}, k});
  write_integers(made.memory.on_host(made.keys), numbers);
  for (const sw::order order : {sw::order::descending, sw::order::ascending}) {
    made.options.order = order;
    EXPECT_TRUE(made.matches_oracle(q));
  }
}

TEST_P(sort_top_k_random, every_k_of_a_short_lane) {
  for (int seed = 0; const index_t length : {1, 2, 9, 33, 130}) {
    for (index_t k = 0; k <= length; ++k) {
      const trial made = trial_maker(++seed).make({5, length}, {.call = top_k, .axis = 1, .k = k});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_top_k_random, lengths_where_the_method_changes) {
  for (int seed = 1000; const index_t length : edge_sizes()) {
    for (const index_t k : {index_t{1}, index_t{50}, length / 32, length / 32 + 1, length}) {
      if (k > length || (k == length && k > 16000)) continue;
      trial_maker maker(++seed);
      const trial made =
          maker.make({length, 1 + maker.below(2)}, {.call = top_k, .axis = 0, .k = k});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_top_k_random, rows_and_columns_with_k_where_the_method_changes) {
  for (int seed = 7000; const auto& [shape, axis] : selection_shapes()) {
    const index_t n = shape[axis];
    trial_maker maker(++seed);
    for (const index_t k :
         std::vector<index_t>{1, 2, 8, 32, 33, 256, 257, 2048, n / 64, n / 4, n / 4 + 1, n - 1}) {
      // The larger shapes take a few of them each.
      if (k == 0 || k > n || maker.below(shape[0] * shape[1]) > 30000) continue;
      const trial made =
          maker.make(shape, {.call = top_k, .axis = axis, .layout = usual_layout(maker), .k = k});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_top_k_random, every_type_in_every_pattern) {
  std::vector<sw::dtype> types(key_types.begin(), key_types.end());
  types.insert(types.end(), complex_types.begin(), complex_types.end());
  for (int seed = 2000; const sw::dtype type : types) {
    for (int kind = 0; kind < pattern_count; ++kind) {
      trial_maker maker(++seed);
      const index_t length = 4097 + maker.size_up_to(60000);
      const trial made = maker.make({length}, {.call = top_k,
                                               .type = type,
                                               .keys = static_cast<pattern>(kind),
                                               .layout = maker.any_layout(),
                                               .k = maker.size_up_to(length / 32)});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_top_k_random, sorted_lanes_have_their_winners_at_one_end) {
  for (const index_t length : {4097, 8192, 33023, 131072 + 255}) {
    for (const index_t run : {1, 7, 300}) {
      std::vector<index_t> numbers(length);
      for (index_t i = 0; i < length; ++i) numbers[i] = i / run;
      check_lane(q(), numbers, 50);
      std::ranges::reverse(numbers);
      check_lane(q(), numbers, 50);
    }
  }
}

TEST_P(sort_top_k_random, most_of_a_sorted_lane_is_one_of_its_ends) {
  for (const index_t length : {600, 100000}) {
    std::vector<index_t> numbers(length);
    for (index_t i = 0; i < length; ++i) numbers[i] = i / 3;
    check_lane(q(), numbers, length - 100);
  }
}

TEST_P(sort_top_k_random, winners_may_lie_after_the_last_whole_group) {
  for (const index_t tail : {1, 7, 9, 31, 127, 255}) {
    for (const index_t k : {1, 5, 50}) {
      std::vector<index_t> numbers(65536 + tail);
      for (index_t i = 0; i < tail; ++i) numbers[65536 + i] = i % 2 == 0 ? 1 + i / 4 : -1;
      numbers[100] = 1;
      numbers[200] = -1;
      check_lane(q(), numbers, k);
    }
  }
}

TEST_P(sort_top_k_random, a_tie_goes_to_an_early_group_before_a_better_late_one) {
  // The late groups are picked first, for their 2s, and are full of the 1s that tie for last place.
  for (const index_t k : {2, 20, 50, 128}) {
    std::vector<index_t> numbers(70001);
    std::fill(numbers.begin() + 35000, numbers.end(), 1);
    for (index_t i = 0; i < k / 2; ++i) numbers[70000 - 517 * i] = 2;
    for (index_t i = 0; i < k / 4 + 1; ++i) numbers[3 + 601 * i] = 1;
    check_lane(q(), numbers, k);
    for (index_t& number : numbers) number = -number;
    check_lane(q(), numbers, k);
  }
}

TEST_P(sort_top_k_random, winners_may_have_a_group_each_or_share_one) {
  for (const index_t step : {1, 8, 31, 256, 257}) {
    for (const index_t count : {49, 50, 51}) {
      std::vector<index_t> numbers(40000);
      for (index_t i = 0; i < count; ++i) numbers[20479 + i * step] = 1 + i % 3;
      check_lane(q(), numbers, 50);
    }
  }
}

TEST_P(sort_top_k_random, shapes_and_layouts) {
  for (int seed = 3000; seed < 3200; ++seed) {
    trial_maker maker(seed);
    const auto shape = random_shape(maker.random, 1 + seed % 4, 30000);
    const auto axis = static_cast<int>(maker.below(std::ssize(shape)));
    const trial made = maker.make(shape, {.call = top_k,
                                          .type = maker.any_type(),
                                          .axis = axis,
                                          .layout = shuffled,
                                          .k = maker.size_up_to(shape[axis] + 1)});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_top_k_random, several_long_lanes_in_any_layout) {
  for (int seed = 4000; seed < 4060; ++seed) {
    trial_maker maker(seed);
    const index_t length = 4097 + maker.size_up_to(12000);
    const std::vector<index_t> shape{1 + maker.below(3), length, maker.size_up_to(40)};
    const trial made = maker.make(shape, {.call = top_k,
                                          .type = maker.any_type(),
                                          .axis = -2,
                                          .layout = maker.any_layout(),
                                          .k = maker.size_up_to(length / 30)});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_top_k_random, lanes_of_millions) {
  const std::vector<recipe> recipes{
      {.type = sw::dtype::float32, .keys = pattern::normal_reals, .k = 50},
      {.type = sw::dtype::bfloat16, .keys = pattern::specials, .k = 1},
      {.type = sw::dtype::uint8, .keys = pattern::uniform, .k = 30000},
      {.type = sw::dtype::int64, .keys = pattern::rare_outliers, .k = 1000},
      {.type = sw::dtype::uint32, .keys = pattern::ascending, .k = 7},
      {.type = sw::dtype::float32, .keys = pattern::uniform, .k = 50000}};
  for (int seed = 5000; recipe wanted : recipes) {
    wanted.call = top_k;
    wanted.layout = dense;
    trial_maker maker(++seed);
    const index_t length = (wanted.k == 50 ? 4 << 20 : 1 << 20) + maker.below(100000);
    ASSERT_TRUE(maker.make({length}, wanted).matches_oracle(q())) << "seed " << seed;
  }
}

/// With so many keys, a GPU prunes lanes longer than 128 too.
void check_many_lanes(sw::queue& q, index_t length, int axis, sw::dtype type, index_t k) {
  std::vector<index_t> shape(2, ((1 << 23) + length - 1) / length);
  shape[axis] = length;
  const trial made =
      trial_maker(length).make(shape, {top_k, type, pattern::uniform, axis, dense, {}, {}, k});
  EXPECT_TRUE(made.matches_oracle(q));
}

TEST_P(sort_top_k_random, very_many_short_rows) {
  check_many_lanes(q(), 129, 1, sw::dtype::int8, 4);
  check_many_lanes(q(), 2048, 1, sw::dtype::float32, 50);
}

TEST_P(sort_top_k_random, very_many_short_columns) {
  check_many_lanes(q(), 1001, 0, sw::dtype::int16, 10);
}

TEST_P(sort_top_k_random, small_inputs_reach_every_method) {
  struct problem {
    std::vector<index_t> shape;
    index_t k;
  };
  const std::vector<problem> problems{{{90, 7, 1}, 3},     {{2, 600, 1}, 50}, {{1, 16000, 1}, 900},
                                      {{3, 4101, 1}, 128}, {{1, 4101, 9}, 2}, {{1, 150001, 1}, 3},
                                      {{1, 70001, 1}, 600}};
  for (int seed = 6000; const auto& [shape, k] : problems) {
    for (const arrangement layout : {dense, spaced}) {
      const trial made =
          trial_maker(++seed).make(shape, {.call = top_k, .axis = 1, .layout = layout, .k = k});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
  EXPECT_TRUE(trial_maker(1)
                  .make({4101}, {.call = top_k, .type = sw::dtype::complex128, .k = 5})
                  .matches_oracle(q()));
}

}  // namespace
