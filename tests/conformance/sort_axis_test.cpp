// Sorts of many lanes, along any axis and in any layout. A failure prints the seed that repeats it.

#include "support/hard_cases.hpp"

#include <algorithm>
#include <bit>

namespace {

using testing::ElementsAre;
using enum arrangement;

SUITE_ON_EVERY_DEVICE(sort_axis);

constexpr std::array one_type_of_each_width{sw::dtype::int8, sw::dtype::bfloat16,
                                            sw::dtype::float32, sw::dtype::int64};

/// On a GPU, fewer lanes than this may get a block each, and so many share blocks in a network.
constexpr index_t many_lanes = 331;

std::vector<index_t> network_lengths() {
  return beside({2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192});
}

/// Enough to fill two blocks of a network and start a third.
index_t lanes_for(index_t length) {
  return static_cast<index_t>(16384 / std::bit_ceil(static_cast<std::uint64_t>(length))) + 3;
}

TEST_P(sort_axis, each_axis_has_its_own_lanes) {
  auto keys = upload<int>({5, 1, 3, 2, 4, 3});
  sw::array<int> sorted{q(), 6};
  sw::array<int> indices{q(), 6};
  const auto sort_along = [&](int axis) {
    sw::sort_with_indices(q(), keys.view().reshaped({2, 3}), sorted.view().reshaped({2, 3}),
                          indices.view().reshaped({3, 2}).transposed(), {.axis = axis});
  };
  sort_along(-2);
  EXPECT_THAT(download(sorted), ElementsAre(2, 1, 3, 5, 4, 3));
  EXPECT_THAT(download(indices), ElementsAre(1, 0, 0, 1, 0, 1));
  sort_along(1);
  EXPECT_THAT(download(sorted), ElementsAre(1, 3, 5, 2, 3, 4));
  EXPECT_THAT(download(indices), ElementsAre(1, 0, 2, 2, 0, 1));
}

TEST_P(sort_axis, hard_cases_repeated_along_rows_and_columns) {
  trial_maker maker(1);
  for (const hard_case& hard : hard_cases()) {
    for (const index_t length : beside({4, 32, 256, 1024})) {
      for (const int axis : {0, 1}) {
        std::vector<index_t> shape{7, 7};
        shape[axis] = length;
        const trial made = maker.make(shape, {.type = hard.type, .axis = axis, .layout = dense});
        ASSERT_TRUE(hard.repeated_in(made).matches_oracle(q())) << hard.name;
      }
    }
  }
}

TEST_P(sort_axis, rows_and_columns_on_and_beside_each_power_of_two) {
  for (int seed = 0; const index_t length : network_lengths()) {
    for (const arrangement layout : {dense, dense, spaced}) {
      for (const int axis : {0, 1}) {
        std::vector<index_t> shape(2, lanes_for(length));
        shape[axis] = length;
        const trial made = trial_maker(++seed).make(shape, {.axis = axis, .layout = layout});
        ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
      }
    }
  }
}

TEST_P(sort_axis, each_width_and_payload_at_each_short_length) {
  for (int seed = 1000; const sw::dtype type : one_type_of_each_width) {
    for (index_t slots = 2; slots <= 512; slots *= 2) {
      for (const sort_kind call :
           {sort_kind::sort_copy, sort_kind::sort_with_indices, sort_kind::sort_by_key}) {
        trial_maker maker(++seed);
        const index_t length = maker.below(2) == 0 ? slots : slots - maker.below(slots / 2);
        const trial made =
            maker.make({lanes_for(length), length}, {.call = call,
                                                     .type = type,
                                                     .axis = 1,
                                                     .layout = dense,
                                                     .value_size = 4 << maker.below(2)});
        ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
      }
    }
  }
}

TEST_P(sort_axis, many_long_lanes_of_keys_alone) {
  for (int seed = 2000;
       const index_t length : {513, 1023, 1024, 1025, 2048, 2049, 4096, 4097, 8192}) {
    const sw::dtype type = one_type_of_each_width[++seed % 4];
    const trial made = trial_maker(seed).make(
        {many_lanes, length},
        {.call = sort_kind::sort_copy, .type = type, .axis = 1, .layout = dense});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_axis, many_long_lanes_with_indices) {
  for (int seed = 2101; const index_t length : {513, 1024, 1025, 2047, 2048, 4095, 4097, 8192}) {
    const sw::dtype type = one_type_of_each_width[++seed % 4];
    const trial made = trial_maker(seed).make(
        {many_lanes, length},
        {.call = sort_kind::sort_with_indices, .type = type, .axis = 1, .layout = dense});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_axis, many_lanes_of_wide_keys_that_take_a_whole_block) {
  for (int seed = 2150; const sw::dtype type : {sw::dtype::float32, sw::dtype::float64}) {
    for (const sort_kind call : {sort_kind::sort, sort_kind::argsort, sort_kind::sort_by_key}) {
      const recipe wanted{.call = call, .type = type, .axis = 1, .layout = dense, .value_size = 8};
      const trial made = trial_maker(++seed).make({many_lanes, 4100}, wanted);
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_axis, many_long_lanes_in_any_layout) {
  for (int seed = 2200; const index_t length : {513, 600, 1000, 1025, 2049, 8191, 8193}) {
    const trial made = trial_maker(++seed).make(
        {3, length, many_lanes / 3 + 1},
        {.call = seed % 2 == 0 ? sort_kind::sort_by_key : sort_kind::argsort,
         .axis = 1,
         .layout = shuffled,
         .value_size = 4 << seed / 2 % 2});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_axis, columns_round_the_length_at_which_they_are_transposed) {
  for (int seed = 3000; const sw::dtype type : one_type_of_each_width) {
    for (const index_t length : beside({64, 256 * size_of(type)})) {
      for (const sort_kind call : five_sorts) {
        const trial made = trial_maker(++seed).make(
            {length, 37}, {.call = call, .type = type, .axis = 0, .layout = dense});
        ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
      }
    }
  }
}

TEST_P(sort_axis, lanes_round_the_longest_that_fit_on_chip) {
  for (int seed = 4000; const index_t length : beside({8687, 15841, 65536})) {
    for (const arrangement layout : {dense, shuffled, shuffled}) {
      const trial made = trial_maker(++seed).make({2, length, 2}, {.axis = 1, .layout = layout});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_axis, several_outer_axes_of_awkward_extents) {
  for (int seed = 5000; const index_t length : network_lengths()) {
    for (int repeat = 0; repeat < 3; ++repeat) {
      trial_maker maker(++seed);
      std::vector<index_t> shape{3, 1, 2 + maker.below(2), lanes_for(length) / 7 + 1};
      std::ranges::shuffle(shape, maker.random);
      const auto axis = static_cast<int>(maker.below(5));
      shape.insert(shape.begin() + axis, length);
      ASSERT_TRUE(maker.make(shape, {.axis = axis, .layout = shuffled}).matches_oracle(q()))
          << "seed " << seed;
    }
  }
}

TEST_P(sort_axis, random_shapes_and_layouts) {
  for (int seed = 6000; seed < 6300; ++seed) {
    trial_maker maker(seed);
    const auto shape = random_shape(maker.random, 2 + seed % 4, 30000);
    ASSERT_TRUE(maker.make(shape, {.layout = shuffled}).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_axis, the_greatest_rank) {
  for (int seed = 7000; seed < 7020; ++seed) {
    trial_maker maker(seed);
    std::vector<index_t> shape(32, 1);
    std::fill_n(shape.begin(), 11, 2);
    std::ranges::shuffle(shape, maker.random);
    const auto axis = static_cast<int>(maker.below(32));
    shape[axis] = 5;
    const trial made =
        maker.make(shape, {.axis = axis, .layout = shuffled, .value_size = 1 + seed % 12});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_axis, keys_may_be_broadcast_along_or_across_lanes) {
  for (int seed = 8000; const index_t length : {3, 33, 700, 2100, 17000}) {
    for (const int repeated : {0, 1, 2}) {
      trial_maker maker(++seed);
      trial made = maker.make({2, length, 3}, {.call = sort_kind::argsort, .axis = 1});
      made.sorted = made.memory.add(made.keys.format, made.keys.extents);
      made.keys.strides[repeated] = 0;
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_axis, an_output_over_other_lanes_sees_them_read_first) {
  for (int seed = 9000; const index_t side : {2, 9, 65, 300}) {
    for (int variant = 0; variant < 8; ++variant) {
      trial made = trial_maker(++seed).make(
          {side + 1, side},
          {sort_kind::sort, sw::dtype::int32, pattern::uniform, variant % 2, dense});
      made.keys.extents[0] = side;
      placement output = made.keys;
      if (variant / 2 % 2 == 0) {
        std::swap(output.strides[0], output.strides[1]);
      } else {
        output.offset += output.strides[0];
      }
      (variant < 4 ? made.sorted : made.indices) = output;
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_axis, empty_shapes_write_nothing) {
  trial_maker maker(2);
  for (const sort_kind call : five_sorts) {
    for (const int axis : {0, 1, 2}) {
      EXPECT_TRUE(maker.make({3, 0, 2}, {.call = call, .axis = axis}).matches_oracle(q()));
    }
  }
}

TEST_P(sort_axis, more_lanes_than_a_grid_dimension_holds) {
  trial_maker maker(3);
  EXPECT_TRUE(maker.make({2, 70000}, {.axis = 0, .layout = dense}).matches_oracle(q()));
  EXPECT_TRUE(maker.make({70000, 3, 2}, {.axis = 1, .layout = shuffled}).matches_oracle(q()));
}

TEST_P(sort_axis, transposed_lanes_take_their_scratch_before_they_write) {
  trial_maker maker(4);
  for (const sort_kind call : five_sorts) {
    const trial made = maker.make({2100, 20}, {.call = call, .axis = 0, .layout = dense});
    EXPECT_TRUE(made.takes_scratch_before_it_writes(q().device()));
  }
}

TEST_P(sort_axis, small_inputs_reach_every_method) {
  const std::vector<std::vector<index_t>> shapes{
      {300, 1, 1},          {2100, 3, 1}, {40, 17, 7},  {35, 200, 1}, {1, 400, 19},
      {many_lanes, 513, 1}, {3, 600, 1},  {1, 2100, 5}, {2, 8192, 1}, {2, 16000, 1}};
  for (int seed = 10000; const std::vector<index_t>& shape : shapes) {
    for (const sort_kind call : {sort_kind::sort, sort_kind::sort_with_indices}) {
      const trial made =
          trial_maker(++seed).make(shape, {.call = call, .axis = 1, .layout = dense});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

}  // namespace
