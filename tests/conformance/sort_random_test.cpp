// Seeded random sorts against the oracle. A failure prints the seed that repeats it.

#include "support/trial_maker.hpp"

namespace {

SUITE_ON_EVERY_DEVICE(sort_random);

TEST_P(sort_random, short_lanes) {
  for (int seed = 0; seed < 600; ++seed) {
    trial_maker maker(seed);
    ASSERT_TRUE(maker.make({maker.size_up_to(16000)}).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_random, few_rounds) {
  for (int seed = 1000; seed < 1060; ++seed) {
    trial_maker maker(seed);
    ASSERT_TRUE(maker.make({8000 + maker.below(50000)}).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_random, long_lanes) {
  for (int seed = 2000; seed < 2200; ++seed) {
    trial_maker maker(seed);
    ASSERT_TRUE(maker.make({8000 * maker.size_up_to(60) + maker.below(8000)}).matches_oracle(q()))
        << "seed " << seed;
  }
}

TEST_P(sort_random, sizes_where_the_method_changes) {
  for (int seed = 3000; const index_t size : edge_sizes()) {
    for (int repeat = 0; repeat < 12; ++repeat, ++seed) {
      ASSERT_TRUE(trial_maker(seed).make({size}).matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_random, many_lanes) {
  for (int seed = 4000; seed < 4150; ++seed) {
    trial_maker maker(seed);
    std::vector<index_t> shape(2 + maker.below(3));
    for (index_t& extent : shape) extent = 1 + maker.below(4);
    shape[maker.below(static_cast<index_t>(shape.size()))] =
        maker.size_up_to(200) * maker.size_up_to(200);
    ASSERT_TRUE(maker.make(shape).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_random, several_long_lanes) {
  for (int seed = 5000; seed < 5030; ++seed) {
    trial_maker maker(seed);
    trial made = maker.make({2, 16000 + maker.below(20000), 1 + maker.below(3)});
    made.options.axis = 1;
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

/// `cuda_size` is long enough that even uniform keys are partitioned twice there. The other back
/// ends have reached their last method well before it, and the oracle is slow.
void check_every_pattern(sw::queue& q, sw::dtype type, index_t cuda_size, bool with_indices) {
  const index_t size = q.device().kind() == sw::device_kind::cuda ? cuda_size : cuda_size / 4 + 1;
  for (int kind = 0; kind < pattern_count; ++kind) {
    std::mt19937_64 random(kind);
    trial made;
    made.keys = made.memory.add(type, {size});
    if (with_indices) {
      made.sorted = made.keys;
      made.indices = made.memory.add(sw::dtype::int32, {size});
    }
    fill_keys(made.memory.on_host(made.keys), static_cast<pattern>(kind), random);
    ASSERT_TRUE(made.matches_oracle(q)) << "pattern " << kind;
  }
}

TEST_P(sort_random, every_pattern_of_uint32) {
  check_every_pattern(q(), sw::dtype::uint32, 4200001, false);
}
TEST_P(sort_random, every_pattern_of_int64) {
  check_every_pattern(q(), sw::dtype::int64, 2300001, false);
}
TEST_P(sort_random, every_pattern_of_int32_with_indices) {
  check_every_pattern(q(), sw::dtype::int32, 2300001, true);
}
TEST_P(sort_random, every_pattern_of_uint64_with_indices) {
  check_every_pattern(q(), sw::dtype::uint64, 2300001, true);
}

}  // namespace
