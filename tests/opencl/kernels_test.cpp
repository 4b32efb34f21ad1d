// Reaches each of the library's kernels with so little work that a simulator can run it.

#include "core/runtime/backend.hpp"
#include "opencl/small_trials.hpp"
#include "opencl/tuning.hpp"
#include "support/trial_maker.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <vector>

namespace {

using sw::dtype;
using sw::op;

/// Several groups share the radix select of so long a lane.
constexpr index_t shared_lane = sw::detail::opencl::shortest_shared_lane + 5;

class opencl_kernels : public on_device {
 protected:
  /// No fewer keys than a group sorts on chip.
  index_t tile() { return 16 * std::min<index_t>(q().device().limits().max_group_size, 256); }

  template <class T>
  std::vector<T> random_below(index_t limit, index_t count) {
    std::vector<T> numbers(count);
    std::ranges::generate(numbers, [&] { return static_cast<T>(maker_.below(limit)); });
    return numbers;
  }

  trial_maker maker_{1};
};
INSTANTIATE_TEST_SUITE_P(, opencl_kernels, testing::Values("opencl:0"), device_label);

TEST_P(opencl_kernels, copy_words_of_each_size) {
  for (const dtype type :
       {dtype::uint8, dtype::int16, dtype::int32, dtype::int64, dtype::complex128}) {
    EXPECT_TRUE(transposes(q(), type));
  }
}

TEST_P(opencl_kernels, copy_more_axes_than_the_arguments_hold) {
  const std::vector<index_t> shape(std::bit_width(static_cast<std::uint64_t>(tile())) + 2, 2);
  EXPECT_TRUE(transposes(q(), dtype::complex128, shape));
}

TEST_P(opencl_kernels, fill_and_gather) {
  auto numbers = upload<int>({1, 2, 3, 4, 5});
  sw::fill(q(), numbers.view().slice(0, 1, 5, 2), 9);
  const auto indices = upload<std::int8_t>({4, -2, 0});
  sw::array<int> taken{q(), 3};
  sw::take_along_axis(q(), numbers, indices, taken);
  EXPECT_THAT(download(taken), testing::ElementsAre(5, 9, 1));

  sw::take_along_axis(q(), numbers, upload<std::int8_t>({7, 7, -9}), taken);
  EXPECT_THROW(q().wait(), sw::index_error);
}

TEST_P(opencl_kernels, find_the_first_complex_nan) {
  const auto keys = upload<std::complex<float>>({{9, 9}, {0, NAN}, {NAN, 0}});
  sw::array<int> position{q(), 1};
  sw::argmax(q(), keys, position);
  EXPECT_THAT(download(position), testing::ElementsAre(1));
}

TEST_P(opencl_kernels, reduce_and_scan_in_one_pass_and_in_several) {
  for (const auto& [length, lanes] : {std::pair<index_t, index_t>{17, 1},
                                      {5, 700},
                                      {tile() + 9, 1},
                                      {5 * tile() + 1, 1},
                                      {300, 70}}) {
    EXPECT_TRUE(arithmetic_trial(op::sum, dtype::int32, length, lanes).matches_oracle(q()));
  }
  EXPECT_TRUE(arithmetic_trial(op::sum, dtype::float32, 5 * tile() + 1, 1).matches_oracle(q()));
  EXPECT_TRUE(arithmetic_trial(op::max, dtype::float16, 600, 3).matches_oracle(q()));
  EXPECT_TRUE(arithmetic_trial(op::min, dtype::float16, 3, 1100).matches_oracle(q()));
  EXPECT_TRUE(arithmetic_trial(op::product, dtype::complex64, 600, 3).matches_oracle(q()));
}

TEST_P(opencl_kernels, sort_short_lanes) {
  for (const index_t length : {2, 17, 500}) {
    for (const sort_kind call : {sort_kind::sort, sort_kind::sort_by_key}) {
      const recipe wanted{.call = call, .type = dtype::float32, .axis = 0, .value_size = 3};
      EXPECT_TRUE(maker_.make({length, 3}, wanted).matches_oracle(q()));
    }
  }
}

TEST_P(opencl_kernels, sort_long_lanes) {
  const recipe bytes{.call = sort_kind::sort, .type = dtype::uint8, .axis = 1};
  EXPECT_TRUE(maker_.make({2, 2 * tile() + 5}, bytes).matches_oracle(q()));
  const recipe halves{.call = sort_kind::sort_with_indices, .type = dtype::float16};
  EXPECT_TRUE(maker_.make({tile() + 100}, halves).matches_oracle(q()));
}

TEST_P(opencl_kernels, sort_wide_keys_whose_upper_halves_make_runs_of_any_length) {
  std::vector<index_t> keys;
  for (index_t upper = 0; const index_t run : {index_t{1}, index_t{40}, tile() + 1, index_t{3},
                                               tile() - 9, index_t{1}}) {
    upper += 0x01020304;
    for (index_t i = 0; i < run; ++i) keys.push_back(upper << 32 | maker_.below(200) * 0x01010101);
  }
  std::ranges::shuffle(keys, maker_.random);
  for (const sort_kind call : {sort_kind::sort, sort_kind::argsort}) {
    trial made = maker_.make({std::ssize(keys)}, {.call = call, .type = dtype::int64});
    made.options = {};
    write_integers(made.memory.on_host(made.keys), keys);
    EXPECT_TRUE(made.matches_oracle(q()));
  }
}

TEST_P(opencl_kernels, sort_segments) {
  const recipe wanted{.call = sort_kind::sort_by_key, .type = dtype::int16, .value_size = 4};
  EXPECT_TRUE(maker_.make_segments({3, 0, 17, 300, 1, tile() + 7, tile() - 100}, wanted)
                  .matches_oracle(q()));
}

TEST_P(opencl_kernels, report_a_bad_offset) {
  auto keys = upload<std::int16_t>({3, 2, 1});
  const auto offsets = upload<int>({0, 2, 1, 9});
  sw::sort(q(), keys, {.segments = offsets});
  EXPECT_THAT([&] { q().wait(); }, refuses<sw::index_error>("offset"));
  EXPECT_THAT(download(keys), testing::ElementsAre(3, 2, 1));
}

TEST_P(opencl_kernels, pack_keys_and_select) {
  EXPECT_TRUE(maker_.make({90}, {.call = sort_kind::argsort, .type = dtype::complex64})
                  .matches_oracle(q()));
  const recipe best{
      .call = sort_kind::top_k, .type = dtype::int16, .layout = arrangement::dense, .k = 3};
  EXPECT_TRUE(maker_.make({4 * tile() + 11}, best).matches_oracle(q()));
}

TEST_P(opencl_kernels, select_few_keys_of_short_lanes_however_many_reach_the_bar) {
  const recipe best{.call = sort_kind::top_k, .type = dtype::int16, .axis = 1, .k = 4};
  const trial made = maker_.make({3, 250}, best);
  EXPECT_TRUE(with_keys(made, [](std::uint64_t i) { return i * i; }).matches_oracle(q()));
  // Each of a lane's 16 work-items gets keys of one value, so too many keys reach the bar.
  EXPECT_TRUE(with_keys(made, [](std::uint64_t i) { return i % 16; }).matches_oracle(q()));
}

TEST_P(opencl_kernels, select_from_long_lanes_with_one_group_and_with_several) {
  const recipe best{.call = sort_kind::top_k, .type = dtype::int16, .axis = 1, .k = tile() / 8};
  EXPECT_TRUE(maker_.make({2, tile() + 11}, best).matches_oracle(q()));
  const recipe middle{.call = sort_kind::kth_value, .type = dtype::int16, .k = shared_lane / 2};
  EXPECT_TRUE(maker_.make({shared_lane}, middle).matches_oracle(q()));
}

TEST_P(opencl_kernels, select_quantiles_by_each_method) {
  const std::vector three{0.9, 0.5, 0.0};
  EXPECT_TRUE(finds_quantiles(q(), dtype::float64, {40, 9}, three));
  EXPECT_TRUE(finds_quantiles(q(), dtype::float64, {2, tile() + 11}, three));
  EXPECT_TRUE(finds_quantiles(q(), dtype::float16, {1, shared_lane}, three));
  EXPECT_TRUE(finds_quantiles(q(), dtype::float64, {3, 20}, std::vector(17, 0.3)));
}

TEST_P(opencl_kernels, reduce_256_elements_in_one_pass_across_lanes_too) {
  sw::detail::reduce_job job;
  job.shape = {256, 1024, 1, {1024}};
  job.math = sw::detail::make_arithmetic(op::max, dtype::float32, dtype::float32, 4);
  job.from = {{}, 4096, {4}};
  job.to = {{}, 0, {4}};
  EXPECT_EQ(sw::detail::backend_of(q())->scratch_bytes(&job), 0);
  EXPECT_TRUE(arithmetic_trial(op::max, dtype::int32, 256, 40).matches_oracle(q()));
}

TEST_P(opencl_kernels, compact_runs_in_one_tile_and_in_several) {
  for (const index_t length : {index_t{5}, tile() + 19}) {
    const auto keys = random_below<std::int16_t>(2, length);
    std::vector<std::int16_t> firsts;
    std::vector<index_t> starts;
    for (index_t i = 0; i < length; ++i) {
      if (i > 0 && keys[i] == keys[i - 1]) continue;
      firsts.push_back(keys[i]);
      starts.push_back(i);
    }
    starts.push_back(length);

    sw::array<std::int16_t> values{q(), firsts.size()};
    sw::array<index_t> offsets{q(), starts.size()};
    sw::array<index_t> count{q(), 1};
    sw::run_lengths(q(), upload(keys), values, offsets, count);
    EXPECT_EQ(download(values), firsts);
    EXPECT_EQ(download(offsets), starts);
    EXPECT_THAT(download(count), testing::ElementsAre(firsts.size()));
  }
}

TEST_P(opencl_kernels, compact_to_ranks_and_gather_as_many_as_a_count_on_the_device) {
  const auto keys = upload<std::int16_t>({3, 2, 3, 1});
  auto distinct = upload(std::vector<std::int16_t>(4, -1));
  auto firsts = upload(std::vector(4, -1));
  sw::array<int> inverse{q(), 4};
  sw::array<index_t> count{q(), 1};
  sw::unique(q(), keys, distinct, count, {.index = firsts, .inverse = inverse});
  EXPECT_THAT(download(distinct), testing::ElementsAre(1, 2, 3, -1));
  EXPECT_THAT(download(firsts), testing::ElementsAre(3, 1, 0, -1));
  EXPECT_THAT(download(inverse), testing::ElementsAre(2, 1, 2, 0));
}

TEST_P(opencl_kernels, search_by_bisection_in_a_sample_and_in_a_tree) {
  for (const auto& [length, count] :
       {std::pair<index_t, index_t>{100, 30}, {100, 600}, {20000, 600}, {20000, 1300}}) {
    auto table = random_below<int>(length, length);
    std::ranges::sort(table);
    auto values = random_below<int>(length, count);
    values.front() = INT32_MAX;
    values.back() = -1;
    std::vector<int> expected(count);
    std::ranges::transform(values, expected.begin(), [&](int value) {
      return static_cast<int>(std::ranges::upper_bound(table, value) - table.begin());
    });
    sw::array<int> found{q(), count};
    sw::searchsorted(q(), upload(table), upload(values), found, {.side = sw::side::right});
    EXPECT_EQ(download(found), expected) << count << " values in " << length;
  }
}

TEST_P(opencl_kernels, convert_values_to_the_type_of_a_table) {
  sw::array<int> found{q(), 2};
  sw::searchsorted(q(), upload<int>({1, 3, 5}), upload<std::int8_t>({4, -1}), found);
  EXPECT_THAT(download(found), testing::ElementsAre(2, 0));
}

TEST_P(opencl_kernels, reduce_and_scan_segments_along_lanes_and_across_them) {
  const std::vector<int> offsets{2, 5, 5, 21, 22, 590, 599};
  constexpr index_t length = 603;
  constexpr index_t lanes = 3;
  const auto numbers = random_below<float>(9, length * lanes);
  const auto from = upload(numbers);
  const auto segments = upload(offsets);
  constexpr index_t count = 6;
  for (const int axis : {0, 1}) {
    const auto place = [&](index_t position, index_t extent, index_t lane) {
      return axis == 0 ? position * lanes + lane : lane * extent + position;
    };
    std::vector<float> running(numbers.size());
    std::vector<float> totals(count * lanes);
    for (index_t lane = 0; lane < lanes; ++lane) {
      float sum = 0;
      for (index_t i = 0; i < length; ++i) {
        if (std::ranges::binary_search(offsets, i)) sum = 0;
        running[place(i, length, lane)] = sum += numbers[place(i, length, lane)];
        const index_t segment = std::ranges::upper_bound(offsets, i) - offsets.begin() - 1;
        if (0 <= segment && segment < count) totals[place(segment, count, lane)] = sum;
      }
    }

    const auto shaped = [&](auto lane, index_t extent) {
      return axis == 0 ? lane.reshaped({extent, lanes}) : lane.reshaped({lanes, extent});
    };
    sw::array<float> scanned{q(), running.size()};
    sw::array<float> reduced{q(), totals.size()};
    sw::scan(q(), shaped(from.view(), length), shaped(scanned.view(), length), op::sum,
             {.axis = axis, .segments = segments});
    sw::reduce(q(), shaped(from.view(), length), shaped(reduced.view(), count), op::sum,
               {.axis = axis, .segments = segments});
    EXPECT_EQ(download(scanned), running);
    EXPECT_EQ(download(reduced), totals);
  }
}

TEST_P(opencl_kernels, report_the_first_bad_offset_of_a_reduction_or_a_scan) {
  auto numbers = upload<float>({3, 2, 1});
  const auto offsets = upload<int>({0, 2, 1, 999});
  sw::array<float> totals{q(), 3};
  expect_fault(
      q(), [&] { sw::reduce(q(), numbers, totals, op::sum, {.segments = offsets}); },
      "segments[2] is 1");
  expect_fault(
      q(), [&] { sw::scan(q(), numbers, numbers, op::sum, {.segments = offsets}); },
      "segments[2] is 1");
  EXPECT_THAT(download(numbers), testing::ElementsAre(3, 2, 1));
}

TEST_P(opencl_kernels, count_few_bins_and_more_than_local_memory_holds) {
  for (const index_t bins : {index_t{7}, sw::detail::opencl::most_local_counters + 1}) {
    auto indices = random_below<int>(bins, 9000);
    std::fill_n(indices.begin(), 500, bins - 1);
    std::vector<index_t> expected(bins);
    for (const int index : indices) ++expected[index];
    sw::array<index_t> counts{q(), bins};
    sw::bincount(q(), upload(indices), counts);
    EXPECT_EQ(download(counts), expected);

    const auto strays = upload<int>({1, -1});
    expect_fault(q(), [&] { sw::bincount(q(), strays, counts); }, "indices holds -1");
  }
}

TEST_P(opencl_kernels, scatter_and_accumulate_unless_an_index_is_bad) {
  auto to = upload<float>({1, 2, 3, 4});
  const auto from = upload<float>({10, 20, 30});
  const auto indices = upload<int>({3, 0, -1});
  sw::scatter(q(), from, indices, to);
  EXPECT_THAT(download(to), testing::ElementsAre(20, 2, 3, 30));
  sw::scatter(q(), from, indices, to, op::sum);
  EXPECT_THAT(download(to), testing::ElementsAre(40, 2, 3, 70));

  const auto strays = upload<int>({4, 0, 4});
  expect_fault(q(), [&] { sw::scatter(q(), from, strays, to); }, "indices holds 4");
  expect_fault(q(), [&] { sw::scatter(q(), from, strays, to, op::sum); }, "indices holds 4");
  EXPECT_THAT(download(to), testing::ElementsAre(40, 2, 3, 70));
}

}  // namespace
