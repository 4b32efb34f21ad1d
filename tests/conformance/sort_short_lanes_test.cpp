// Many lanes of very few keys. A failure prints the seed that repeats it.

#include "support/trial_maker.hpp"

namespace {

using testing::ElementsAre;

SUITE_ON_EVERY_DEVICE(sort_short_lanes);

TEST_P(sort_short_lanes, every_call_at_every_length_in_any_layout) {
  using enum sort_kind;
  for (int seed = 0; seed < 26 * 14; ++seed) {
    constexpr std::array calls{sort,        sort_copy,  argsort, sort_with_indices,
                               sort_by_key, argsort_by, top_k};
    trial_maker maker(seed);
    const index_t length = 1 + seed / 14;
    const auto axis = static_cast<int>(maker.below(3));
    std::vector<index_t> shape{1 + maker.below(5), 1 + maker.below(40)};
    shape.insert(shape.begin() + axis, length);
    const recipe wanted{.call = calls[seed % calls.size()],
                        .type = maker.any_type(),
                        .axis = axis,
                        .layout = maker.any_layout(),
                        .k = 1 + maker.below(length)};
    ASSERT_TRUE(maker.make(shape, wanted).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_short_lanes, values_of_each_size_move_with_their_keys) {
  for (index_t size = 1; size <= 9; ++size) {
    for (const index_t length : {1, 2, 5}) {
      const recipe wanted{.call = sort_kind::sort_by_key, .axis = 1, .value_size = size};
      ASSERT_TRUE(trial_maker(size).make({77, length}, wanted).matches_oracle(q())) << size;
    }
  }
}

TEST_P(sort_short_lanes, threads_share_many_lanes) {
  for (const index_t length : {1, 3}) {
    const recipe wanted{.call = sort_kind::sort_with_indices, .axis = 1};
    ASSERT_TRUE(trial_maker(length).make({70001, length}, wanted).matches_oracle(q())) << length;
  }
}

TEST_P(sort_short_lanes, single_keys_are_read_before_they_are_overwritten) {
  auto memory = upload<int>({5, 1, 3, 2, 4});
  const auto column = [&](index_t begin, index_t end) {
    return memory.view().slice(0, begin, end).reshaped({end - begin, 1});
  };
  sw::sort_copy(q(), column(0, 4), column(1, 5), {.axis = 1});
  EXPECT_THAT(download(memory), ElementsAre(5, 5, 1, 3, 2));
  sw::sort_with_indices(q(), column(2, 4), column(0, 2), column(2, 4), {.axis = 1});
  EXPECT_THAT(download(memory), ElementsAre(1, 3, 0, 0, 2));
}

}  // namespace
