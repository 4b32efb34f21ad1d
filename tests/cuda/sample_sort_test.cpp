// Lanes that are long enough, or uneven enough, to take each way through the CUDA sorts.

#include "cuda/overfull_buckets.hpp"
#include "cuda/sort/tuning.hpp"
#include "support/trial_maker.hpp"

#include <bit>

namespace {

SUITE_ON_CUDA(sort_long_lane);

using enum sw::dtype;

TEST_P(sort_long_lane, one_round_moves_every_kind_of_record) {
  for (int seed = 0; seed < 100; ++seed) {
    trial_maker maker(seed);
    ASSERT_TRUE(maker.make({100000 + maker.size_up_to(1100000)}).matches_oracle(q()))
        << "seed " << seed;
  }
}

TEST_P(sort_long_lane, two_rounds_move_every_kind_of_record) {
  for (int kind = 0; kind < pattern_count; ++kind) {
    trial_maker maker(kind);
    const recipe wanted{.type = maker.one_of(std::array{int32, float32, float32, uint64, float64}),
                        .keys = static_cast<pattern>(kind)};
    ASSERT_TRUE(maker.make({2300000 + maker.below(300000)}, wanted).matches_oracle(q()))
        << "pattern " << kind;
  }
}

TEST_P(sort_long_lane, two_radix_passes_move_odd_values_and_wide_indices) {
  for (const recipe& wanted :
       {recipe{.call = sort_kind::sort_by_key, .type = float16, .value_size = 3},
        recipe{.call = sort_kind::sort_with_indices, .type = bfloat16},
        recipe{.call = sort_kind::argsort, .type = int16}}) {
    ASSERT_TRUE(trial_maker(1).make({(5 << 19) + 77}, wanted).matches_oracle(q()));
  }
}

TEST_P(sort_long_lane, the_largest_radix_tiles_move_wide_values) {
  const recipe wanted{.call = sort_kind::sort_by_key,
                      .type = int8,
                      .keys = pattern::uniform,
                      .layout = arrangement::dense,
                      .value_size = 8};
  EXPECT_TRUE(trial_maker(1)
                  .make({sw::detail::cuda::shortest_for_long_runs + 77}, wanted)
                  .matches_oracle(q()));
}

TEST_P(sort_long_lane, buckets_that_are_too_long_are_sorted_in_parts) {
  for (int seed = 0; const index_t capacity : {2555, 4599, 8687}) {
    for (const sort_kind call : five_sorts) {
      for (const sw::dtype type : {float32, int64}) {
        trial_maker maker(++seed);
        ASSERT_TRUE(with_overfull_buckets(maker, {call, type}, capacity).matches_oracle(q()))
            << "seed " << seed;
      }
    }
  }
  trial_maker maker(0);
  EXPECT_TRUE(with_overfull_buckets(maker, {sort_kind::sort, int32}, 15841).matches_oracle(q()));
}

TEST_P(sort_long_lane, keys_that_stray_far_are_gathered_from_all_tiles) {
  for (const sort_kind call : {sort_kind::sort, sort_kind::sort_with_indices}) {
    constexpr index_t size = 9000000;
    trial_maker maker(1);
    const trial made =
        with_keys(maker.make({size}, {.call = call, .type = int32, .layout = arrangement::dense}),
                  [&](index_t i) { return maker.below(100) == 0 ? maker.below(size) : i; });
    ASSERT_TRUE(made.matches_oracle(q()));
  }
}

TEST_P(sort_long_lane, a_few_nans_and_zeros_keep_their_bits_and_their_order) {
  for (const index_t size : {500000, 2500000}) {
    trial_maker maker(size);
    constexpr std::array<std::uint64_t, 4> rare{0, 0x80000000, 0x7fc00001, 0xffc00002};
    const trial made = with_keys(
        maker.make({size}, {.call = sort_kind::sort_with_indices, .type = float32}),
        [&](index_t i) {
          return i % 100003 == 7 ? maker.one_of(rare) : (maker.random() & 0x83ffffff) + 0x30000000;
        });
    ASSERT_TRUE(made.matches_oracle(q())) << size << " keys";
  }
}

TEST_P(sort_long_lane, segments_join_in_the_round_that_suits_their_length) {
  for (int seed = 0; const sort_kind call : five_sorts) {
    trial_maker maker(++seed);
    const recipe wanted{.call = call, .type = seed % 2 == 0 ? float64 : int32};
    ASSERT_TRUE(
        maker.make_segments({5000, 2300000, 3, 40000, 900, 700000}, wanted).matches_oracle(q()))
        << "seed " << seed;
  }
}

TEST_P(sort_long_lane, many_lanes_a_little_too_long_for_a_shared_multiprocessor) {
  for (int seed = 0; seed < 12; ++seed) {
    trial_maker maker(seed);
    const recipe wanted{.type = maker.one_of(std::array{int8, bfloat16, float32, uint32}),
                        .axis = 1};
    ASSERT_TRUE(
        maker.make({70, seed == 0 ? 15841 : 8688 + maker.below(7000)}, wanted).matches_oracle(q()))
        << "seed " << seed;
  }
}

TEST_P(sort_long_lane, one_key_out_of_order_is_noticed_between_the_shares_of_warps_and_blocks) {
  constexpr index_t size = 1 << 21;
  for (const index_t odd_one : {index_t{248}, index_t{3968}, index_t{264 * 3968}, size - 1}) {
    const trial made = with_keys(trial_maker(odd_one).make({size}, {.type = int32}),
                                 [&](index_t i) { return 2 * i - (i == odd_one ? 3 : 0); });
    ASSERT_TRUE(made.matches_oracle(q())) << "position " << odd_one;
  }
}

TEST_P(sort_long_lane, frequent_keys_make_buckets_of_every_size) {
  for (const std::uint64_t scale : {std::uint64_t{1}, std::uint64_t{1} << 40}) {
    for (const sort_kind call : {sort_kind::sort, sort_kind::sort_by_key}) {
      trial_maker maker(scale);
      // Each value is half as frequent as the one before it.
      const trial made =
          with_keys(maker.make({(1 << 22) + 77}, {.call = call, .type = int64}),
                    [&](std::uint64_t) { return scale * std::countr_zero(maker.random()); });
      ASSERT_TRUE(made.matches_oracle(q())) << "scale " << scale;
    }
  }
}

TEST_P(sort_long_lane, a_sorter_reserves_for_the_methods_of_shorter_lanes) {
  const auto reserved = [&](index_t size) {
    return sw::radix_sorter<std::uint8_t>{q(), size}.scratch_bytes();
  };
  EXPECT_GE(reserved((1 << 30) + 1), reserved(1 << 30));
}

}  // namespace
