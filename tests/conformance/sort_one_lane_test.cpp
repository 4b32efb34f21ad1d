// A single lane gets the whole of a GPU, by a method that follows from its length and its keys.

#include "support/trial_maker.hpp"

namespace {

SUITE_ON_EVERY_DEVICE(sort_one_lane);

TEST_P(sort_one_lane, small_lanes_in_order_or_against_it_keep_their_ties_in_order) {
  constexpr std::uint64_t size = 9000;
  for (int seed = 0; const sort_kind call : five_sorts) {
    for (const sw::order order : {sw::order::ascending, sw::order::descending}) {
      // From this position on, each key is one less, which makes one tie.
      for (const std::uint64_t tie : {size, size - 1, std::uint64_t{4096}, std::uint64_t{1}}) {
        trial made = trial_maker(++seed).make({size}, {.call = call, .type = sw::dtype::int32});
        made.options.order = order;
        made = with_keys(made, [&](std::uint64_t i) { return i - (i >= tie ? 1 : 0); });
        ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
      }
    }
  }
}

TEST_P(sort_one_lane, one_key_out_of_order_is_noticed_anywhere) {
  constexpr std::uint64_t size = 12289;
  for (const index_t odd_one : beside({1, 32, 256, 4096, 8192, size - 2})) {
    for (const sw::order order : {sw::order::ascending, sw::order::descending}) {
      trial made = trial_maker(odd_one).make({size}, {.type = sw::dtype::int16});
      made.options.order = order;
      made = with_keys(made, [&](index_t i) { return 2 * i - (i == odd_one ? 3 : 0); });
      ASSERT_TRUE(made.matches_oracle(q())) << "position " << odd_one;
    }
  }
}

TEST_P(sort_one_lane, small_flaws_in_the_order_of_wide_keys_are_noticed) {
  constexpr index_t size = 102401;
  for (const index_t odd_one : {index_t{1}, index_t{4096}, size - 1, size}) {
    for (const sw::order order : {sw::order::ascending, sw::order::descending}) {
      for (const index_t drop : {2, 3}) {  // The first makes a tie.
        trial made = trial_maker(odd_one + drop).make({size}, {.type = sw::dtype::int64});
        made.options.order = order;
        made = with_keys(made, [&](index_t i) { return 2 * i - (i == odd_one ? drop : 0); });
        ASSERT_TRUE(made.matches_oracle(q())) << "position " << odd_one;
      }
    }
  }
}

TEST_P(sort_one_lane, small_lanes_may_vary_in_any_of_their_bytes) {
  for (int seed = 0; const sort_kind call : five_sorts) {
    for (const std::uint64_t varying : {0xffULL, 0xff00ULL << 48, 0x100000001ULL, 0xff00ff00ffULL,
                                        0x0101010101010100ULL, 0x0101010101010101ULL}) {
      trial_maker maker(++seed);
      const std::uint64_t fixed = maker.random();
      const trial made =
          with_keys(maker.make({10000}, {.call = call, .type = sw::dtype::int64}),
                    [&](std::uint64_t) { return fixed ^ (maker.random() & varying); });
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_one_lane, small_lanes_of_narrow_keys_start_and_end_anywhere) {
  using enum sw::dtype;
  for (int seed = 0; const sw::dtype type : {boolean, int8, uint16, float16, bfloat16}) {
    for (index_t skipped = 0; skipped < 16; skipped += 3) {
      trial_maker maker(++seed);
      const recipe wanted{.call = seed % 2 == 0 ? sort_kind::sort : sort_kind::sort_copy,
                          .type = type,
                          .layout = arrangement::dense};
      const index_t least = skipped == 3 && size_of(type) == 2 ? (1 << 20) + skipped : 9000;
      trial made = maker.make({least + maker.below(30000)}, wanted);
      const bool in_place = made.sorted && made.sorted->offset == made.keys.offset;
      made.keys.offset += skipped * size_of(type);
      made.keys.extents[0] -= skipped;
      if (made.sorted) made.sorted->extents = made.keys.extents;
      if (in_place) made.sorted = made.keys;
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

}  // namespace
