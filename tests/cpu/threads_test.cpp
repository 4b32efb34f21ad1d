// How many threads a sort on the CPU starts, and that its result does not depend on that.

#include "cpu/tuning.hpp"
#include "support/runs.hpp"
#include "support/trial_maker.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <string>
#include <vector>

namespace {

namespace tuning = sw::detail::cpu::tuning;

int threads_alive() {
  return static_cast<int>(
      std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {}));
}

/// Sorts in each of the ways that have threads of their own. Returns how many threads that added.
int threads_started_by_sorts_of(index_t size) {
  const int before = threads_alive();
  sw::queue q{sw::device{"cpu"}};
  std::mt19937_64 random;
  std::vector<float> keys(size);
  std::vector<float> sorted(size);
  std::vector<std::uint8_t> bytes(size);
  std::vector<index_t> indices(size);
  fill_keys(sw::view{keys}, pattern::normal_reals, random);
  fill_keys(sw::view{bytes}, pattern::uniform, random);
  const std::vector<index_t> offsets{0, size / 3, size};

  sw::sort_copy(q, keys, sorted);
  sw::sort_copy(q, keys, sorted, {.segments = sw::view{offsets}});
  sw::argsort(q, keys, indices);
  sw::sort(q, bytes);
  for (const int axis : {0, 1}) sw::sort(q, sw::view{keys.data(), {size / 100, 100}}, {axis});
  return threads_alive() - before;
}

/// The library reads its environment once and keeps its threads, so each case needs a new process.
void expect_threads(const char* setting, index_t size, int added) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const char* const found = std::getenv("OMP_NUM_THREADS");
  const std::string usual = found != nullptr ? found : "";
  setenv("OMP_NUM_THREADS", setting, 1);
  EXPECT_EXIT(std::exit(threads_started_by_sorts_of(size)), testing::ExitedWithCode(added), "");
  usual.empty() ? unsetenv("OMP_NUM_THREADS") : setenv("OMP_NUM_THREADS", usual.c_str(), 1);
}

TEST(cpu_threads, small_sorts_start_none) { expect_threads("8", 60000, 0); }
TEST(cpu_threads, omp_num_threads_of_1_starts_none) { expect_threads("1", 1000000, 0); }
TEST(cpu_threads, omp_num_threads_of_3_starts_two) { expect_threads("3", 1000000, 2); }

class cpu_sort_with_threads : public testing::TestWithParam<int> {
 protected:
  void SetUp() override { sw::cpu::set_max_threads(GetParam()); }
  void TearDown() override { sw::cpu::set_max_threads(usual_); }

 private:
  int usual_ = sw::cpu::max_threads();
};

INSTANTIATE_TEST_SUITE_P(, cpu_sort_with_threads, testing::Values(1, 7),
                         testing::PrintToStringParamName());

TEST_P(cpu_sort_with_threads, matches_the_oracle_where_the_method_changes) {
  sw::queue q{sw::device{"cpu"}};
  constexpr index_t tagged = tuning::longest_tagged;
  const std::vector<index_t> sizes =
      beside({tuning::shortest_checked, tuning::fewest_counted_bytes, tagged, tuning::longest_chunk,
              2 * tagged, 4 * tagged, 7 * tagged});
  for (int seed = 0; seed < 4 * pattern_count; ++seed) {
    trial_maker maker(seed * 8 + GetParam());
    const recipe wanted{.keys = static_cast<pattern>(seed % pattern_count),
                        .layout = arrangement::dense};
    ASSERT_TRUE(maker.make({sizes[seed % sizes.size()]}, wanted).matches_oracle(q))
        << "seed " << seed;
  }
}

TEST_P(cpu_sort_with_threads, selections_count_ties_across_the_threads) {
  sw::queue q{sw::device{"cpu"}};
  for (int seed = 0; seed < 2 * pattern_count; ++seed) {
    trial_maker maker(seed * 8 + GetParam());
    const index_t length = 7 * tuning::longest_tagged + maker.below(50000);
    const recipe wanted{.call = seed % 2 == 0 ? sort_kind::top_k : sort_kind::kth_value,
                        .keys = static_cast<pattern>(seed / 2),
                        .k = seed % 2 == 0 ? length / 20 : maker.below(length)};
    ASSERT_TRUE(maker.make({length}, wanted).matches_oracle(q)) << "seed " << seed;
  }
}

TEST_P(cpu_sort_with_threads, the_best_key_is_the_first_that_any_thread_finds) {
  sw::queue q{sw::device{"cpu"}};
  for (int seed = 0; const pattern kind : {pattern::specials, pattern::uniform, pattern::all_equal,
                                           pattern::ascending, pattern::descending}) {
    trial_maker maker(++seed * 8 + GetParam());
    const index_t length = 2 * tuning::longest_serial_lane + maker.below(50000);
    const recipe wanted{.call = sort_kind::top_k, .keys = kind, .k = 1};
    ASSERT_TRUE(maker.make({length}, wanted).matches_oracle(q)) << "seed " << seed;
  }
}

TEST_P(cpu_sort_with_threads, long_segments_are_distributed_side_by_side) {
  sw::queue q{sw::device{"cpu"}};
  for (int seed = 0; seed < 3; ++seed) {
    trial_maker maker(seed);
    std::vector<index_t> lengths{0, 5, 100000};
    while (lengths.size() < 10) lengths.push_back(tuning::longest_tagged + maker.below(100));
    const recipe wanted{.call = sort_kind::sort_with_indices, .keys = pattern::heavy_tail};
    ASSERT_TRUE(maker.make_segments(lengths, wanted).matches_oracle(q)) << "seed " << seed;
  }
}

TEST_P(cpu_sort_with_threads, runs_are_shared_out_wherever_their_keys_tie) {
  sw::queue q{sw::device{"cpu"}};
  for (int seed = 0; seed < pattern_count; ++seed) {
    trial_maker maker(seed * 8 + GetParam());
    const index_t runs = 2 + maker.below(tuning::most_runs - 1);
    const recipe wanted{.call = seed % 2 == 0 ? sort_kind::argsort : sort_kind::sort_by_key,
                        .keys = static_cast<pattern>(seed),
                        .layout = arrangement::dense};
    trial made = maker.make({7 * tuning::longest_tagged + seed}, wanted);
    sort_equal_runs(made, runs);
    ASSERT_TRUE(made.matches_oracle(q)) << "seed " << seed;
  }
}

TEST_P(cpu_sort_with_threads, a_falling_lane_with_one_tie_keeps_that_in_input_order) {
  sw::queue q{sw::device{"cpu"}};
  constexpr int size = 100000;
  for (const int tie : {1, 256, size / 3, size - 1}) {
    std::vector<int> keys(size);
    std::vector<int> expected(size);
    for (int i = 0; i < size; ++i) keys[i] = expected[i] = size - 1 - i;
    keys[tie] = keys[tie - 1];
    std::swap(expected[size - 1 - tie], expected[size - tie]);
    std::vector<int> indices(size);
    sw::argsort(q, keys, indices);
    EXPECT_EQ(indices, expected) << tie;
  }
}

}  // namespace
