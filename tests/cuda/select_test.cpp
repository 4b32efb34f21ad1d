// The methods of selection that take more lanes or keys than the conformance tests have.

#include "cuda/select/tuning.hpp"
#include "support/selections.hpp"

namespace {

namespace tuning = sw::detail::cuda;
using enum sw::dtype;

SUITE_ON_CUDA(cuda_select);

std::vector<pattern> all_patterns() {
  std::vector<pattern> patterns(pattern_count);
  for (int i = 0; i < pattern_count; ++i) patterns[i] = static_cast<pattern>(i);
  return patterns;
}

index_t lanes_for_tournament(index_t k) {
  return tuning::few_lanes + tuning::lanes_per_round * k + 3;
}

TEST_P(cuda_select, a_tournament_takes_every_pattern_in_every_size) {
  trial_maker maker{1};
  for (const index_t length : {17, 32, 33, 64, 100, 129, 256, 257, 512, 1000}) {
    for (const pattern keys : all_patterns()) {
      const index_t k = 2 + maker.below(std::min<index_t>(length / 8, 12) - 1);
      const bool is_kth = maker.below(4) == 0;
      const recipe wanted{
          .call = is_kth ? sort_kind::kth_value : sort_kind::top_k,
          .type = maker.one_of(std::array{uint8, bfloat16, float32, int32, float64, int64}),
          .keys = keys,
          .axis = 1,
          .layout = usual_layout(maker),
          .k = is_kth ? k - 1 : k};
      ASSERT_TRUE(maker.make({lanes_for_tournament(k), length}, wanted).matches_oracle(q()));
    }
  }
}

/// Tags tie at every level, among the winners and across their edge.
TEST_P(cuda_select, a_tournament_parts_keys_that_differ_only_in_low_bits) {
  trial_maker maker{2};
  for (const sw::dtype type : {uint32, uint64}) {
    for (const auto& [length, k] : {std::pair{64, 8}, {256, 32}, {1000, 32}}) {
      const trial made = maker.make(
          {lanes_for_tournament(k), length},
          {sort_kind::top_k, type, pattern::all_equal, 1, arrangement::dense, {}, {}, k});
      EXPECT_TRUE(with_keys(made, [&](std::uint64_t /*position*/) {
                    return maker.random() & 0xc000'0300'c000'0103;
                  }).matches_oracle(q()));
    }
  }
}

TEST_P(cuda_select, many_lanes_are_pruned_by_tournaments_and_by_radix_selects) {
  trial_maker maker{3};
  for (const pattern keys : {pattern::normal_reals, pattern::two_values, pattern::ascending}) {
    for (const auto& [count, length, k] : {std::array<index_t, 3>{lanes_for_tournament(5), 3001, 5},
                                           {lanes_for_tournament(64), 2100, 64},
                                           {140, 33003, 300}}) {
      const recipe wanted{
          .call = sort_kind::top_k, .keys = keys, .axis = 1, .layout = arrangement::dense, .k = k};
      EXPECT_TRUE(maker.make({count, length}, wanted).matches_oracle(q()));
    }
  }
}

/// Only a few groups then hold the first keys, so each round of the filter leaves the most it can.
TEST_P(cuda_select, the_threshold_filter_takes_keys_whose_period_is_its_groups) {
  trial_maker maker{4};
  const trial made = maker.make({tuning::longest_filtered_lane},
                                {.call = sort_kind::top_k, .type = uint32, .k = tuning::most_few});
  for (const std::uint64_t period : {tuning::most_few, 2 * tuning::most_few}) {
    EXPECT_TRUE(with_keys(made, [&](std::uint64_t i) {
                  return (i % period << 20) + i;
                }).matches_oracle(q()));
  }
}

TEST_P(cuda_select, a_radix_select_finds_many_keys_of_every_pattern) {
  trial_maker maker{6};
  for (const pattern keys : all_patterns()) {
    const index_t lanes = maker.one_of(std::array{1, 5, 100, 300});
    const index_t length = tuning::most_sorted_for_many_places / lanes + 77;
    const recipe wanted{.call = sort_kind::top_k,
                        .type = maker.one_of(std::array{uint8, bfloat16, float32, int64}),
                        .keys = keys,
                        .axis = 1,
                        .layout = arrangement::dense,
                        .k = tuning::most_ranked + 1 + maker.size_up_to(length / 5)};
    EXPECT_TRUE(maker.make({lanes, length}, wanted).matches_oracle(q()));
  }
}

TEST_P(cuda_select, a_radix_select_finds_many_quantiles_of_every_pattern) {
  trial_maker maker{5};
  const std::vector all{0.0,      0.001, 0.1, 0.2, 0.3, 0.4,  0.5,   0.5,
                        0.500001, 0.6,   0.7, 0.8, 0.9, 0.95, 0.999, 1.0};
  for (const pattern keys : all_patterns()) {
    const sw::dtype type = maker.one_of(std::array{float16, float32, float64});
    EXPECT_TRUE(
        finds_quantiles(q(), type, {2, tuning::most_sorted_for_many_places / 2 + 77}, all, keys));
    EXPECT_TRUE(finds_quantiles(q(), type, {33, tuning::longest_unshared_lane}, all, keys));
    EXPECT_TRUE(finds_quantiles(q(), type, {140, 4100}, {0.3}, keys));
  }
}

}  // namespace
