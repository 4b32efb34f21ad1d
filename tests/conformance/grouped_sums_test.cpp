// What sums of floats by segment, key or index promise, although they are worked out in parts.

#include "support/scene.hpp"

#include <stridewise/cpu.hpp>

#include <cmath>
#include <cstring>
#include <numeric>

namespace {

using sw::op;

class grouped_sums : public with_scenes {
 protected:
  /// Of many magnitudes, so that any change in the order of the additions shows.
  std::vector<float> positive_numbers(index_t size) {
    std::vector<float> numbers(size);
    for (float& number : numbers) number = static_cast<float>(1 + below(1 << 24)) * 0x1p-20F;
    for (float& number : numbers) number /= static_cast<float>(1 + below(30));
    return numbers;
  }

  std::vector<index_t> offsets_of(const std::vector<index_t>& lengths) {
    std::vector<index_t> offsets(lengths.size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
    return offsets;
  }

  /// `call` writes sums near the `exact` ones, with the same bits for any number of threads.
  void expect_to_repeat(const char* name, const std::vector<double>& exact, double tolerance,
                        const std::function<void(sw::view<float>)>& call) {
    const int threads = sw::cpu::max_threads();
    std::vector<float> first;
    for (const int allowed : {1, 4, 3}) {
      sw::array<float> sums{q(), exact.size()};
      sw::fill(q(), sums, 0);
      sw::cpu::set_max_threads(allowed);
      call(sums.view());
      sw::cpu::set_max_threads(threads);
      const std::vector<float> found = download(sums);
      if (first.empty()) first = found;
      EXPECT_EQ(std::memcmp(found.data(), first.data(), 4 * found.size()), 0) << name;
    }
    for (std::size_t i = 0; i < exact.size(); ++i) {
      ASSERT_NEAR(first[i], exact[i], tolerance * exact[i]) << name << ", sum " << i;
    }
  }

  /// Each number moves the running sum of its segment only in its own direction.
  void expect_steps_to_follow_signs(const std::vector<index_t>& lengths, index_t width,
                                    bool any_sign) {
    const std::vector<index_t> offsets = offsets_of(lengths);
    std::vector<float> numbers = positive_numbers(offsets.back() * width);
    for (index_t i = 0; float& number : numbers) {
      // Among zeros, in runs too, are numbers far below the sum's last digit.
      if (i++ / 9000 % 3 == 1 || coin()) number = 0;
      if (below(4) == 0) number *= 1e-9F;
      if (any_sign && below(3) == 0) number = -number;
    }
    const auto segments = upload(offsets);
    const auto scanned = [&](bool exclusive) {
      auto data = upload(numbers);
      const auto rows = data.view().reshaped({-1, width});
      sw::scan(q(), rows, rows, op::sum, {.exclusive = exclusive, .segments = segments});
      return download(data);
    };
    const std::vector<float> sums = scanned(false);
    const std::vector<float> earlier = scanned(true);
    for (std::size_t segment = 0; segment < lengths.size(); ++segment) {
      const index_t begin = offsets[segment] * width;
      for (index_t i = begin; i < offsets[segment + 1] * width; ++i) {
        const float before = i - begin < width ? 0 : sums[i - width];
        if ((numbers[i] >= 0 && sums[i] < before) || (numbers[i] <= 0 && sums[i] > before) ||
            earlier[i] != before) {
          FAIL() << std::hexfloat << before << " and " << numbers[i] << " gave " << sums[i]
                 << ", and the exclusive scan has " << earlier[i] << ", in row " << i / width
                 << " of width " << width << ", in the segment from " << offsets[segment] << " to "
                 << offsets[segment + 1];
        }
      }
    }
  }
};
SUITE_WITH_SCENES(grouped_sums);

TEST_P(grouped_sums, by_segment_are_accurate_and_repeat) {
  const std::vector<index_t> offsets =
      offsets_of(joined(maker.mixed_lengths(300, 9000), {300000}, maker.mixed_lengths(300, 100)));
  const std::vector<float> host = positive_numbers(offsets.back());
  std::vector<double> totals(offsets.size() - 1);
  std::vector<double> running(host.size());
  for (std::size_t segment = 0; segment < totals.size(); ++segment) {
    for (index_t i = offsets[segment]; i < offsets[segment + 1]; ++i) {
      running[i] = totals[segment] += host[i];
    }
  }
  const auto numbers = upload(host);
  const auto segments = upload(offsets);
  expect_to_repeat("reduce", totals, 2e-6, [&](sw::view<float> sums) {
    sw::reduce(q(), numbers, sums, op::sum, {.segments = segments});
  });
  expect_to_repeat("scan", running, 4e-6, [&](sw::view<float> sums) {
    sw::scan(q(), numbers, sums, op::sum, {.segments = segments});
  });
}

TEST_P(grouped_sums, by_key_or_index_are_accurate_and_repeat) {
  constexpr index_t size = 200000;
  for (const index_t bins : {3, 5000}) {
    std::vector<index_t> chosen = positions(size, bins, spread::skewed);
    std::iota(chosen.begin(), chosen.begin() + bins, 0);
    const std::vector<float> host = positive_numbers(size);
    std::vector<double> totals(bins);
    for (index_t i = 0; i < size; ++i) totals[chosen[i]] += host[i];
    const auto numbers = upload(host);
    const auto indices = upload(chosen);
    sw::array<index_t> distinct{q(), bins};
    sw::array<index_t> count{q(), 1};
    expect_to_repeat("reduce_by_key", totals, 2e-6, [&](sw::view<float> sums) {
      sw::reduce_by_key(q(), indices, numbers, distinct, sums, count, op::sum);
    });
    // The CPU adds these one after another.
    expect_to_repeat("scatter", totals, 1e-4, [&](sw::view<float> sums) {
      sw::scatter(q(), numbers, indices, sums, op::sum);
    });
    expect_to_repeat("bincount", totals, 1e-4,
                     [&](sw::view<float> sums) { sw::bincount(q(), indices, numbers, sums); });
  }
}

TEST_P(grouped_sums, floats_are_added_as_doubles_if_the_output_has_those) {
  std::vector<float> host(50001, 1);
  host[0] = 0x1p30F;
  const auto numbers = upload(host);
  const auto whole = upload<int>({0, 50001});
  const auto zeros = whole.view().slice(0, 0, 1).broadcast({host.size()});
  sw::array<double> sums{q(), 5};
  const auto sum = [&](index_t i) { return sums.view().slice(0, i, i + 1); };
  sw::fill(q(), sums, 0);
  sw::reduce(q(), numbers, sum(0), op::sum);
  sw::reduce(q(), numbers, sum(1), op::sum, {.segments = whole});
  sw::scatter(q(), numbers, zeros, sum(2), op::sum);
  sw::bincount(q(), zeros, numbers, sum(3));
  sw::array<double> running{q(), host.size()};
  sw::scan(q(), numbers, running, op::sum);
  sw::copy(q(), running.view().slice(0, 50000, 50001), sum(4));
  EXPECT_THAT(download(sums), testing::Each(0x1p30 + 50000));
}

TEST_P(grouped_sums, repeated_indices_round_a_16_bit_sum_once) {
  constexpr std::uint16_t one = 0x3f80;
  constexpr std::uint16_t two_thousand = 0x44fa;
  const auto ones = upload(std::vector(1000, sw::bfloat16{one}));
  const auto indices = upload(std::vector(1000, 1));
  sw::array<sw::bfloat16> sums{q(), 2};
  sw::bincount(q(), indices, ones, sums);
  sw::scatter(q(), ones, indices, sums, op::sum);
  EXPECT_EQ(download(sums)[1].bits, two_thousand);
}

TEST_P(grouped_sums, a_running_sum_never_falls_within_a_segment) {
  for (const bool any_sign : {false, true}) {
    expect_steps_to_follow_signs(joined(maker.mixed_lengths(200, 9000), {70000}), 1, any_sign);
    expect_steps_to_follow_signs({3, 20000, 0, 900}, 3, any_sign);
    expect_steps_to_follow_signs({1500, 70, 2}, 64, any_sign);
  }
}

TEST_P(grouped_sums, nor_within_long_segments) {
  expect_steps_to_follow_signs({5, 4500000, 300000}, 1, false);
}

TEST_P(grouped_sums, an_infinity_or_a_nan_stays_in_its_segment) {
  for (const index_t length : {3, 100, 9000}) {
    std::vector<float> host(4 * length, 1);
    host[length - 1] = NAN;
    host[2 * length] = INFINITY;
    auto numbers = upload(host);
    const auto segments = upload(offsets_of(std::vector(4, length)));
    const auto sum = static_cast<float>(length);
    const auto expected = testing::ElementsAre(testing::IsNan(), sum, INFINITY, sum);
    sw::array<float> totals{q(), 4};
    sw::reduce(q(), numbers, totals, op::sum, {.segments = segments});
    EXPECT_THAT(download(totals), expected);
    sw::scan(q(), numbers, numbers, op::sum, {.segments = segments});
    EXPECT_THAT(download(numbers.view().slice(0, length - 1, 4 * length, length)), expected);
  }
}

TEST_P(grouped_sums, no_part_of_a_product_overflows) {
  for (const index_t half : {2, 300, 20000}) {
    std::vector<float> host(1 + 2 * half, 0x1p100F);
    std::fill_n(host.begin() + 1, half, 0x1p-100F);
    auto numbers = upload(host);
    const auto segments = upload(offsets_of({1, 2 * half}));
    sw::array<float> products{q(), 2};
    sw::reduce(q(), numbers, products, op::product, {.segments = segments});
    EXPECT_THAT(download(products), testing::ElementsAre(0x1p100F, 1));
    sw::scan(q(), numbers, numbers, op::product, {.segments = segments});
    EXPECT_EQ(download(numbers).back(), 1);
  }
}

}  // namespace
