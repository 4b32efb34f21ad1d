#include "opencl/user_kernels/launch.hpp"

#include "opencl/own_kernels.hpp"
#include "opencl/user_kernels/program.hpp"

#include <array>
#include <functional>
#include <string>
#include <thread>

namespace {

using std::to_string;
using sw::opencl::launch;
using sw::opencl::launch_folded;
using sw::opencl::local_memory;
using testing::Each;
using testing::ElementsAre;

SUITE_ON_OPENCL(opencl_launch);

TEST_P(opencl_launch, runs_each_work_item_once_whether_or_not_a_group_is_given) {
  auto numbers = upload(std::vector(96, 0));
  const auto add = test_kernel(q(), "add");
  launch(q(), add, {{96}}, numbers, 1);
  launch(q(), add, {{96}, {8}}, numbers, 10);
  EXPECT_THAT(download(numbers), Each(11));
}

TEST_P(opencl_launch, an_empty_range_launches_nothing_but_is_checked) {
  auto numbers = upload(std::vector{7});
  const auto add = test_kernel(q(), "add");
  launch(q(), add, {{0}}, numbers, 1);
  launch(q(), add, {{0, 1}}, numbers, 1);
  launch_folded(q(), test_kernel(q(), "number_1"), {0}, numbers);
  EXPECT_THAT(download(numbers), ElementsAre(7));
  EXPECT_THAT([&] { launch(q(), add, {{0}}, numbers); }, refuses("takes 2 arguments"));
}

TEST_P(opencl_launch, a_range_beyond_the_device_names_the_limit_and_both_numbers) {
  const sw::device_limits limits = q().device().limits();
  auto numbers = upload(std::vector{0});
  const auto add = test_kernel(q(), "add");
  const auto in_one_group = [&](const std::vector<index_t>& group) {
    return [&, group] { launch(q(), add, {group, group}, numbers, 1); };
  };
  const int rank = limits.max_dimensions;
  EXPECT_THAT(in_one_group(std::vector<index_t>(rank + 1, 1)),
              refuses<sw::limit_error>(to_string(rank + 1) + " dimensions exceeds max_dimensions " +
                                       to_string(rank)));
  const index_t wide = limits.max_group_extent[0];
  EXPECT_THAT(in_one_group({wide + 1}),
              refuses<sw::limit_error>(to_string(wide + 1) + " exceeds max_group_extent[0] " +
                                       to_string(wide)));
  const index_t rows = limits.max_group_size / wide + 1;
  EXPECT_THAT(
      in_one_group({rows, wide}),
      refuses<sw::limit_error>(to_string(rows * wide) + " work-items exceeds max_group_size " +
                               to_string(limits.max_group_size)));
  EXPECT_THAT([&] { launch(q(), add, {{10}, {4}}, numbers, 1); }, refuses("does not divide"));
  EXPECT_THAT(download(numbers), ElementsAre(0));
}

// Most drivers give a small kernel the device's limit, so this lowers it.
TEST_P(opencl_launch, the_kernels_own_limits_hold) {
  auto numbers = upload(std::vector(16, 0));
  const auto add = test_kernel(q(), "add");
  state_of(add).limits.max_group_size = 4;
  EXPECT_THAT([&] { launch(q(), add, {{16}, {8}}, numbers, 1); },
              refuses<sw::limit_error>("8 work-items exceeds the kernel's max_group_size 4"));
  launch(q(), add, {{16}}, numbers, 1);
  EXPECT_THAT(download(numbers), Each(1));

  state_of(add).max_argument_bytes = 32;
  EXPECT_THAT([&] { launch(q(), add, {{16}}, numbers, 1); },
              refuses<sw::limit_error>("36 bytes exceed CL_DEVICE_MAX_PARAMETER_SIZE 32"));
}

TEST_P(opencl_launch, a_required_group_is_the_default_and_the_only_one) {
  sw::array<int> group{q(), 3};
  const auto fixed = test_kernel(q(), "fixed_group");
  for (const sw::nd_range& range : {sw::nd_range{{4, 8}}, {{4, 8}, {2, 4}}, {{3, 4, 8}}}) {
    launch(q(), fixed, range, group);
    EXPECT_THAT(download(group), ElementsAre(4, 2, 1));
  }
  EXPECT_THAT([&] { launch(q(), fixed, {{4, 8}, {4, 2}}, group); },
              refuses("a group of 4 x 2 does not match kernel fixed_group's reqd_work_group_size, "
                      "a group of 2 x 4"));
  EXPECT_THAT([&] { launch(q(), fixed, {{8}}, group); }, refuses("a range of rank 1"));
}

TEST_P(opencl_launch, local_memory_is_an_argument_or_a_part_of_the_range) {
  auto numbers = upload(counting(6));
  const auto reverse = test_kernel(q(), "reverse_groups");
  launch(q(), reverse, {{6}, {3}}, numbers, local_memory{3 * sizeof(int)});
  EXPECT_THAT(download(numbers), ElementsAre(2, 1, 0, 5, 4, 3));
  const sw::nd_range pairs = sw::nd_range{{6}, {2}}.with_local_memory(8);
  launch(q(), reverse, pairs, numbers);
  EXPECT_THAT(download(numbers), ElementsAre(1, 2, 5, 0, 3, 4));

  EXPECT_THAT([&] { launch(q(), reverse, pairs, numbers, local_memory{8}); },
              refuses("must end with a __local pointer that is given no argument"));
  EXPECT_THAT([&] { launch(q(), reverse, {{6}}, numbers, local_memory{-1}); },
              refuses("must not be negative"));
}

TEST_P(opencl_launch, all_local_memory_counts_towards_the_limit) {
  const index_t limit = q().device().limits().local_memory_bytes;
  auto numbers = upload(counting(4));
  const auto kernel = test_kernel(q(), "own_local_memory");
  const auto with = [&](index_t first, index_t second) {
    launch(q(), kernel, {{4}, {4}}, numbers, local_memory{first}, local_memory{second});
  };
  EXPECT_THAT(
      [&] { with(limit / 2, limit / 2); },
      testing::AllOf(refuses<sw::limit_error>(to_string(limit) + " bytes and the kernel's own"),
                     refuses<sw::limit_error>("local_memory_bytes " + to_string(limit))));
  EXPECT_THROW(with(INT64_MAX, INT64_MAX), sw::limit_error);
  // What one launch asked for is not held against the next.
  for (int i = 0; i < 2; ++i) with(limit / 2, limit / 4);
  EXPECT_EQ(download(numbers), counting(4));
}

TEST_P(opencl_launch, a_kernel_runs_only_in_its_own_context) {
  sw::queue other = in_another_context(q());
  sw::queue host{sw::device{"cpu"}};
  sw::array<int> numbers{other, 1};
  const auto add = test_kernel(q(), "add");
  EXPECT_THAT([&] { launch(other, add, {{1}}, numbers, 1); },
              refuses("kernel add was built for another OpenCL context"));
  EXPECT_THAT([&] { launch(host, add, {{1}}, numbers, 1); }, refuses("not on an OpenCL device"));
}

TEST_P(opencl_launch, a_kernel_outlives_its_program_and_queue) {
  const auto add = test_kernel(sw::queue{q().device()}, "add");
  auto numbers = upload(std::vector{1});
  launch(q(), add, {{1}}, numbers, 2);
  EXPECT_THAT(download(numbers), ElementsAre(3));
}

TEST_P(opencl_launch, threads_share_a_kernel) {
  if (q().device().name().starts_with("Oclgrind")) GTEST_SKIP() << "Oclgrind is not thread-safe";
  const auto add = test_kernel(q(), "add");
  std::vector results(4, std::vector(8, 0));
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (int t = 0; t < 4; ++t) {
      threads.emplace_back([&, t] {
        sw::queue own{q().device()};
        sw::array<int> numbers{own, 8};
        sw::copy(own, results[t], numbers);
        for (int i = 0; i < 200; ++i) launch(own, add, {{8}}, numbers, t);
        sw::copy(own, numbers, results[t]);
      });
    }
  }
  for (int t = 0; t < 4; ++t) EXPECT_THAT(results[t], Each(200 * t));
}

SUITE_ON_OPENCL(opencl_folded);

TEST_P(opencl_folded, visits_each_index_once_at_any_rank) {
  std::vector<index_t> rank_32(32, 1);
  rank_32[0] = rank_32[13] = rank_32[20] = rank_32[31] = 3;
  for (const auto& extents : {{1}, {1009}, {37, 11}, {3, 1, 5, 7, 4}, rank_32}) {
    const index_t size = std::reduce(extents.begin(), extents.end(), index_t{1}, std::multiplies{});
    auto memory = upload(std::vector(size + 300, -1));
    const std::string name = "number_" + to_string(extents.size());
    launch_folded(q(), test_kernel(q(), name.c_str()), extents,
                  sw::any_view{memory}.slice(0, 0, size).reshaped(extents));
    std::vector<int> expected = counting(size);
    expected.resize(size + 300, -1);
    EXPECT_EQ(download(memory), expected) << name;
  }
}

TEST_P(opencl_folded, indices_follow_the_strides_of_a_view) {
  auto memory = upload(std::vector(6, 0));
  launch_folded(q(), test_kernel(q(), "number_2"), {2, 3},
                memory.view().reshaped({3, 2}).transposed().reversed(0));
  EXPECT_THAT(download(memory), ElementsAre(4, 1, 5, 2, 6, 3));
}

TEST_P(opencl_folded, a_kernel_finds_its_index_in_a_grid_of_several_rows) {
  sw::device_limits narrow = q().device().limits();
  narrow.max_group_count[0] = 3;
  auto memory = upload(std::vector(77, -1));
  launch(q(), test_kernel(q(), "number_2"), driver::folded(77, 4, narrow),
         std::array<index_t, 2>{7, 11}, memory.view().reshaped({7, 11}));
  EXPECT_EQ(download(memory), counting(77));
}

TEST_P(opencl_folded, keeps_to_a_required_group) {
  sw::array<int> groups{q(), 10};
  launch_folded(q(), test_kernel(q(), "fixed_fold"), {10}, groups);
  EXPECT_THAT(download(groups), ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 1, 1));
}

TEST_P(opencl_folded, refuses_a_range_that_does_not_suit) {
  sw::array<int, 2> matrix{q(), {1, 1}};
  const auto number = test_kernel(q(), "number_2");
  const auto over = [&](const std::vector<index_t>& extents) {
    return [&, extents] { launch_folded(q(), number, extents, matrix); };
  };
  EXPECT_THAT(over({1, 1, 1}), refuses("must be an sw_range3, but it is range, of type sw_range2"));
  EXPECT_THAT(over({}), refuses("there are 0 extents"));
  EXPECT_THAT(over(std::vector<index_t>(33, 1)), refuses("there are 33 extents"));
  EXPECT_THAT(over({0, -1}), refuses("an extent is -1"));
  EXPECT_THAT(over({INT64_MAX, 2}), refuses<sw::limit_error>("exceeds 2^62"));
  EXPECT_THAT([&] { launch_folded(q(), number, {1, 1}); },
              refuses("takes 1 argument (to) but was given 0"));
}

TEST(opencl_folding, a_huge_range_keeps_each_dimension_within_31_bits) {
  const sw::device_limits limits{.max_group_count = {INT64_MAX, INT64_MAX}};
  for (const index_t size : {index_t{INT32_MAX}, (index_t{1} << 32) + 1, index_t{1} << 45}) {
    const std::vector<index_t> global = driver::folded(size, 256, limits).global();
    EXPECT_LE(global[1], INT32_MAX);
    EXPECT_GE(global[0] * global[1], size);
    EXPECT_LT(global[0] * global[1], size + 256 * global[0]);
  }
}

}  // namespace
