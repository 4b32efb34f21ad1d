// Keys that are in a few sorted runs already. A failure prints the seed that repeats it.

#include "support/runs.hpp"
#include "support/trial_maker.hpp"

#include <algorithm>

namespace {

SUITE_ON_EVERY_DEVICE(sort_runs);

constexpr std::array stable_sorts{sort_kind::argsort, sort_kind::sort_with_indices,
                                  sort_kind::sort_by_key};

/// Half have uniform keys, since most other patterns are full of ties.
recipe any_stable_sort(trial_maker& maker) {
  recipe wanted{.call = maker.one_of(stable_sorts), .layout = maker.any_layout()};
  if (maker.below(2) == 0) wanted.keys = pattern::uniform;
  return wanted;
}

TEST_P(sort_runs, ties_between_runs_keep_their_input_order) {
  for (int seed = 0; const index_t count : {2, 3, 4, 5, 8, 15, 16, 17}) {
    for (const index_t length : {1024, 2049, 9000, 32769, 40000}) {
      trial_maker maker(++seed);
      trial made = maker.make({length}, any_stable_sort(maker));
      sort_equal_runs(made, count);
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_runs, keys_may_be_added_before_or_after_sorted_ones) {
  for (int seed = 100; const index_t added : {1, 8, 9, 10, 100, 700}) {
    for (const index_t length : {3000, 40000}) {
      for (const index_t before : {index_t{0}, added / 2, added}) {
        trial_maker maker(++seed);
        trial made = maker.make({length}, any_stable_sort(maker));
        sort_run(made, before, length - added + before);
        ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
      }
    }
  }
}

TEST_P(sort_runs, rising_falling_and_unsorted_stretches_may_alternate) {
  for (int seed = 200; seed < 280; ++seed) {
    trial_maker maker(seed);
    const index_t length = 512 + maker.below(seed % 2 == 0 ? 5000 : 60000);
    trial made = maker.make({length}, any_stable_sort(maker));
    for (index_t begin = 0; begin < length; begin += maker.size_up_to(length / 8)) {
      const index_t end = std::min(begin + 1 + maker.below(length), length);
      sort_run(made, begin, end, maker.below(2) == 0);
      begin = end;
    }
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_runs, ties_in_a_falling_run_keep_their_input_order) {
  for (int seed = 0; seed < 2 * pattern_count; ++seed) {
    trial_maker maker(seed);
    const index_t length = seed % 2 == 0 ? 1500 : 70000;
    recipe wanted = any_stable_sort(maker);
    wanted.keys = static_cast<pattern>(seed / 2);
    trial made = maker.make({length}, wanted);
    sort_run(made, 0, length - 10 * maker.below(2), true);
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_runs, the_unsorted_end_of_a_long_lane_may_be_long_too) {
  trial made = trial_maker(1).make(
      {200000}, {.call = sort_kind::argsort, .type = sw::dtype::float32, .keys = pattern::uniform});
  sort_run(made, 0, 160000);
  EXPECT_TRUE(made.matches_oracle(q()));
}

TEST_P(sort_runs, each_row_or_column_has_its_own) {
  for (int seed = 300; seed < 312; ++seed) {
    trial_maker maker(seed);
    recipe wanted = any_stable_sort(maker);
    wanted.axis = seed % 2;
    std::vector<index_t> shape{5, 5};
    shape[seed % 2] = 2500;
    trial made = maker.make(shape, wanted);
    sort_equal_runs(made, 2 + seed % 3);
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_runs, runs_may_cross_the_ends_of_segments) {
  for (int seed = 400; seed < 412; ++seed) {
    trial_maker maker(seed);
    trial made = maker.make_segments({700, 5000, 0, 34000, 3000}, any_stable_sort(maker));
    sort_equal_runs(made, 3 + seed % 12);
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_runs, top_k_takes_the_best_of_all_runs) {
  for (int seed = 500; const index_t length : {3000, 40000}) {
    for (const index_t k : {index_t{50}, length / 2, length}) {
      trial made = trial_maker(++seed).make({length}, {.call = sort_kind::top_k, .k = k});
      sort_equal_runs(made, 3);
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

}  // namespace
