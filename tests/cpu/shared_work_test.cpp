// Compactions, searches, segments and scatters that are large enough for threads to share.

#include "support/on_device.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

namespace {

using sw::op;
using integers = std::vector<index_t>;

class cpu_shared_work : public testing::TestWithParam<int> {
 protected:
  void SetUp() override { sw::cpu::set_max_threads(GetParam()); }
  void TearDown() override { sw::cpu::set_max_threads(usual_); }

  index_t below(index_t limit) { return static_cast<index_t>(random_() % limit); }

  integers random_integers(index_t size, index_t least, index_t limit) {
    integers made(size);
    for (index_t& each : made) each = least + below(limit - least);
    return made;
  }

  /// Of segments that are empty, short, and on each side of where the method changes, with one that
  /// has a third of the lane. They leave out both its ends.
  integers mixed_offsets(index_t length) {
    constexpr std::array<index_t, 12> lengths{0, 0, 1, 3, 8, 33, 257, 1024, 1025, 5, 8192, 8193};
    integers offsets{2, 7, length / 3};
    for (;;) {
      const index_t next = offsets.back() + lengths[below(below(20) == 0 ? 12 : 6)];
      if (next >= length) return offsets;
      offsets.push_back(next);
    }
  }

  sw::queue q{sw::device{"cpu"}};

 private:
  int usual_ = sw::cpu::max_threads();
  std::mt19937_64 random_{1};
};

INSTANTIATE_TEST_SUITE_P(, cpu_shared_work, testing::Values(1, 7),
                         testing::PrintToStringParamName());

/// Lanes along axis 0, which either cross in memory or follow one another.
struct table_shape {
  index_t lanes;
  bool cross;

  template <class T>
  sw::view<T, 2> of(std::vector<T>& data) const {
    const index_t length = std::ssize(data) / lanes;
    constexpr index_t size = sizeof(T);
    return {data.data(),
            {length, lanes},
            sw::byte_strides{cross ? lanes * size : size, cross ? size : length * size}};
  }
};

constexpr std::array<table_shape, 6> shapes{
    {{1, true}, {3, true}, {3, false}, {40, true}, {40, false}, {2100, true}}};
constexpr index_t table_size = 1050000;

TEST_P(cpu_shared_work, runs_are_found_across_the_threads_ranges) {
  integers keys = random_integers(table_size, 0, 2);
  std::fill_n(keys.begin() + 100000, 400000, 1);
  integers starts;
  for (index_t i = 0; i < table_size; ++i) {
    if (i == 0 || keys[i] != keys[i - 1]) starts.push_back(i);
  }
  const index_t runs = std::ssize(starts);
  starts.push_back(table_size);
  for (const index_t capacity : {runs, runs / 2}) {
    integers values(capacity), offsets(capacity + 1), count(1);
    sw::run_lengths(q, keys, values, offsets, count);
    EXPECT_EQ(count[0], runs);
    EXPECT_TRUE(std::equal(offsets.begin(), offsets.end(), starts.begin()));
    for (index_t i = 0; i < capacity; ++i) ASSERT_EQ(values[i], keys[starts[i]]) << i;
  }
}

TEST_P(cpu_shared_work, the_inverse_leads_back_to_each_key) {
  const integers keys = random_integers(300000, -5000, 5000);
  integers distinct(keys.size()), inverse(keys.size()), count(1);
  sw::unique(q, keys, distinct, count, {.inverse = sw::view{inverse}});
  for (std::size_t i = 0; i < keys.size(); ++i) ASSERT_EQ(distinct.at(inverse[i]), keys[i]) << i;
}

TEST_P(cpu_shared_work, a_search_is_right_with_any_sample_of_the_table) {
  for (const index_t length : {1, 1000, 65537, 400001}) {
    integers table = random_integers(length, 0, length);
    table.back() = INT64_MAX;
    std::ranges::sort(table);
    for (const index_t size : {3, 700, 50000}) {
      integers values = random_integers(size, -1, length + 1);
      values.back() = INT64_MAX;
      std::sort(values.begin() + size / 2, values.end());
      integers left(size), right(size);
      sw::searchsorted(q, table, values, left);
      sw::searchsorted(q, table, values, right, {.side = sw::side::right});
      for (index_t i = 0; i < size; ++i) {
        const auto [first, end] = std::equal_range(table.begin(), table.end(), values[i]);
        ASSERT_EQ(left[i], first - table.begin()) << i << " of " << size << " in " << length;
        ASSERT_EQ(right[i], end - table.begin()) << i << " of " << size << " in " << length;
      }
    }
  }
}

TEST_P(cpu_shared_work, every_segment_is_reduced_and_scanned_once) {
  integers numbers = random_integers(table_size, -9, 9);
  for (const table_shape& shape : shapes) {
    const auto from = shape.of(numbers);
    const integers offsets = mixed_offsets(from.extent(0));
    integers sums((offsets.size() - 1) * shape.lanes, -1);
    integers scanned = numbers;
    const auto reduced = shape.of(sums);
    const auto running = shape.of(scanned);
    sw::reduce(q, from, reduced, op::sum, {.segments = sw::view{offsets}});
    sw::scan(q, running, running, op::sum, {.segments = sw::view{offsets}});
    index_t wrong = 0;
    for (index_t lane = 0; lane < shape.lanes; ++lane) {
      for (index_t next = 0, i = 0; next <= std::ssize(offsets); ++next) {
        const bool is_last = next == std::ssize(offsets);
        index_t sum = 0;
        for (; i < (is_last ? from.extent(0) : offsets[next]); ++i)
          wrong += running(i, lane) != (sum += from(i, lane));
        wrong += next > 0 && !is_last && reduced(next - 1, lane) != sum;
      }
    }
    EXPECT_EQ(wrong, 0) << shape.lanes << " lanes, which cross: " << shape.cross;
  }
}

TEST_P(cpu_shared_work, sums_of_segments_have_the_bits_that_two_threads_give) {
  std::vector<float> numbers(table_size);
  for (float& number : numbers) number = static_cast<float>(below(1000)) / 7;
  for (const table_shape& shape : shapes) {
    const integers offsets = mixed_offsets(table_size / shape.lanes);
    const auto results_with = [&](int threads) {
      sw::cpu::set_max_threads(threads);
      std::vector<float> sums((offsets.size() - 1) * shape.lanes), running(table_size);
      sw::reduce(q, shape.of(numbers), shape.of(sums), op::sum, {.segments = sw::view{offsets}});
      sw::scan(q, shape.of(numbers), shape.of(running), op::sum, {.segments = sw::view{offsets}});
      return std::pair{sums, running};
    };
    EXPECT_TRUE(results_with(GetParam()) == results_with(2)) << shape.lanes << " lanes";
  }
}

TEST_P(cpu_shared_work, scatters_follow_repeated_indices_in_order) {
  std::vector<float> numbers(table_size);
  for (float& number : numbers) number = static_cast<float>(below(1000)) / 7;
  for (const table_shape& shape : shapes) {
    const auto from = shape.of(numbers);
    const index_t extent = from.extent(0) / 3;
    integers indices = random_integers(table_size, -extent, extent);
    const auto own_indices = shape.of(indices);
    std::vector<float> last(extent * shape.lanes), sums = last, put = last;
    std::vector<float> expected_last = last, expected_sums = last, expected_put = last;
    sw::scatter(q, from, own_indices.column(0), shape.of(last));
    sw::scatter(q, from, own_indices.column(0), shape.of(sums), op::sum);
    sw::put_along_axis(q, from, own_indices, shape.of(put), {.axis = 0});
    const std::array expected{shape.of(expected_last), shape.of(expected_sums),
                              shape.of(expected_put)};
    for (index_t i = 0; i < from.extent(0); ++i) {
      const auto row_of = [&](index_t lane) { return (own_indices(i, lane) + extent) % extent; };
      for (index_t lane = 0, row = row_of(0); lane < shape.lanes; ++lane) {
        expected[0](row, lane) = expected[2](row_of(lane), lane) = from(i, lane);
        expected[1](row, lane) += from(i, lane);
      }
    }
    EXPECT_TRUE(last == expected_last) << shape.lanes << " lanes, which cross: " << shape.cross;
    EXPECT_TRUE(sums == expected_sums) << shape.lanes << " lanes, which cross: " << shape.cross;
    EXPECT_TRUE(put == expected_put) << shape.lanes << " lanes, which cross: " << shape.cross;
  }
}

TEST_P(cpu_shared_work, the_threads_counts_are_added_up) {
  for (const index_t bins : {1, 1000, 200000, 700000}) {
    const integers indices = random_integers(table_size, 0, bins);
    integers counts(bins), expected(bins);
    sw::bincount(q, indices, counts);
    for (const index_t index : indices) ++expected[index];
    EXPECT_TRUE(counts == expected) << bins;
  }
}

TEST_P(cpu_shared_work, the_first_bad_index_is_the_one_reported) {
  integers indices(table_size), to(5);
  indices[table_size / 2] = 77;
  indices.back() = 88;
  const auto names_it = testing::ThrowsMessage<sw::index_error>(testing::HasSubstr("holds 77"));
  EXPECT_THAT([&] { sw::bincount(q, indices, to); }, names_it);
  EXPECT_THAT([&] { sw::scatter(q, indices, indices, to); }, names_it);
}

}  // namespace
