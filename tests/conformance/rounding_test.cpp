// What sums and products of floats promise, although they are worked out in parts.

#include "support/on_device.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <random>
#include <vector>

namespace {

using sw::op;
using testing::Each;
using testing::IsNan;

class rounding : public on_device {
 protected:
  /// Scans `host`, which is a table of so many `lanes` along `axis`.
  template <class T>
  std::vector<T> scanned(const std::vector<T>& host, op operation, index_t lanes = 1,
                         sw::scan_options options = {.axis = 1}) {
    auto data = upload(host);
    const auto table = as_table(data, lanes, options.axis.value_or(-1));
    sw::scan(q(), table, table, operation, options);
    return download(data);
  }

  template <class T>
  std::vector<T> products(const std::vector<T>& host, index_t lanes = 1, int axis = 1) {
    auto data = upload(host);
    sw::array<T> results{q(), lanes};
    sw::reduce(q(), as_table(data, lanes, axis), results, op::product, {axis});
    return download(results);
  }

  /// Of the lane alone; and of all elements, which takes other passes, with it cut into rows.
  template <class T>
  T product(const std::vector<T>& host) {
    auto spread = sw::array<T, 2>{q(), {std::ssize(host), 3}};
    sw::fill(q(), spread, 1);
    sw::copy(q(), host, spread.view().column(1));
    sw::array<T> whole{q(), 1};
    sw::reduce(q(), spread.view().slice(1, 0, 2), whole, op::product);
    const T along = products(host).front();
    const T other = download(whole).front();
    EXPECT_TRUE(other == along || std::abs(other - along) <= 1e-3 * std::abs(along) ||
                (other != other && along != along))
        << other << " against " << along;
    return along;
  }

  /// Each number moves the running sum only in its own direction.
  template <class Real>
  void expect_steps_to_follow_signs(index_t length, index_t lanes, int axis, bool any_sign) {
    std::vector<Real> numbers(length * lanes);
    for (index_t i = 0; Real& number : numbers) {
      // Among zeros, in runs too, are numbers far below the sum's last digit.
      const bool is_zero = random_() % 2 == 0 || i++ / 9000 % 3 == 1;
      const Real size = std::uniform_real_distribution<Real>{}(random_);
      number = is_zero ? 0 : random_() % 4 == 0 ? size * size * Real(1e-9) : size;
      if (any_sign && random_() % 3 == 0) number = -number;
    }
    const auto sums = scanned(numbers, op::sum, lanes, {axis});
    const auto earlier = scanned(numbers, op::sum, lanes, {axis, true});
    const index_t step = axis == 0 ? lanes : 1;
    index_t wrong_way = 0;
    index_t unlike_exclusive = 0;
    for (index_t i = 0; i < std::ssize(sums); ++i) {
      const Real before = i / step % length == 0 ? 0 : sums[i - step];
      wrong_way += (numbers[i] >= 0 && sums[i] < before) || (numbers[i] <= 0 && sums[i] > before);
      unlike_exclusive += earlier[i] != before;
    }
    EXPECT_EQ(wrong_way, 0) << lanes << " lanes of " << length << " along axis " << axis;
    EXPECT_EQ(unlike_exclusive, 0) << lanes << " lanes of " << length << " along axis " << axis;
  }

  template <class Real>
  void expect_parts_not_to_overflow() {
    const Real huge = std::ldexp(Real(1.5), std::numeric_limits<Real>::max_exponent - 2);
    const Real tiny = 1 / huge;
    for (const index_t half : {2, 40, 3000, 70000}) {
      std::vector<Real> halves(2 * half, huge);
      std::fill_n(halves.begin(), half, tiny);
      // The second is not quite the reciprocal, and each multiplication rounds.
      const double tolerance =
          8.0 * static_cast<double>(half) * std::numeric_limits<Real>::epsilon();
      EXPECT_NEAR(product(halves), 1, tolerance) << half;
      const auto running = scanned(halves, op::product);
      EXPECT_EQ(running.front(), tiny);
      EXPECT_EQ(running[half - 1], 0);
      EXPECT_NEAR(running.back(), 1, tolerance) << half;

      std::vector<Real> overflowing(2 * half, -huge);
      EXPECT_EQ(product(overflowing), HUGE_VAL);
      overflowing.back() = 0;
      EXPECT_EQ(product(overflowing), 0);
      overflowing.front() = HUGE_VAL;
      EXPECT_THAT(product(overflowing), IsNan());
    }
    const Real least = std::numeric_limits<Real>::denorm_min();
    const Real greatest = std::numeric_limits<Real>::max();
    for (const Real edge : {least, greatest}) EXPECT_EQ(product(std::vector{edge}), edge);
    EXPECT_EQ(product(std::vector{least, greatest}), least * greatest);
  }

  template <class Real>
  void expect_complex_parts_not_to_overflow() {
    using complex = std::complex<Real>;
    const Real huge = std::ldexp(Real(1), std::numeric_limits<Real>::max_exponent - 3);
    for (const index_t half : {4, 3000}) {
      std::vector<complex> halves(2 * half, {huge, huge});
      std::fill_n(halves.begin(), half, complex{1 / huge / 2, -1 / huge / 2});
      EXPECT_EQ(product(halves), complex(1, 0));
      EXPECT_EQ(scanned(halves, op::product).back(), complex(1, 0));
      halves.assign(2 * half, {huge, huge});
      halves.front() = 0;
      EXPECT_THAT(scanned(halves, op::product), Each(complex{}));
    }
    const complex lopsided{huge, 1 / huge};
    EXPECT_EQ(product(std::vector<complex>{lopsided, 2}), lopsided + lopsided);
  }

 private:
  template <class T>
  static sw::view<T, 2> as_table(sw::array<T>& data, index_t lanes, int axis) {
    return axis == 0 ? data.view().reshaped({index_t{-1}, lanes})
                     : data.view().reshaped({lanes, index_t{-1}});
  }

  std::mt19937_64 random_{1};
};
INSTANTIATE_TEST_SUITE_P(, rounding, every_device(), device_label);

TEST_P(rounding, a_running_sum_never_falls_and_a_zero_leaves_it) {
  for (const index_t length : {31, 257, 1025, 8193, 33000, 1000000, 3000001}) {
    expect_steps_to_follow_signs<float>(length, 1, 1, false);
  }
  expect_steps_to_follow_signs<double>(1100000, 1, 1, false);
}

TEST_P(rounding, that_holds_in_each_lane_of_any_layout) {
  for (const int axis : {0, 1}) {
    for (const index_t lanes : {2, 3, 8, 33, 300, 5000, 70000}) {
      expect_steps_to_follow_signs<float>(1200000 / lanes, lanes, axis, false);
    }
    expect_steps_to_follow_signs<double>(9000, 70, axis, false);
  }
}

TEST_P(rounding, that_holds_among_negative_numbers_too) {
  expect_steps_to_follow_signs<float>(1100000, 1, 1, true);
  expect_steps_to_follow_signs<float>(20000, 40, 0, true);
}

TEST_P(rounding, a_zero_leaves_a_running_sum_of_complex_numbers) {
  std::mt19937 random{1};
  std::vector<std::complex<float>> numbers(300000);
  for (std::size_t i = 0; i < numbers.size(); i += 1 + random() % 3) {
    numbers[i] = std::polar(1.0F, std::uniform_real_distribution<float>{}(random));
  }
  const auto sums = scanned(numbers, op::sum);
  index_t moves = 0;
  for (std::size_t i = 1; i < sums.size(); ++i)
    moves += numbers[i] == 0.0F && sums[i] != sums[i - 1];
  EXPECT_EQ(moves, 0);
}

TEST_P(rounding, later_numbers_do_not_spoil_a_running_sum) {
  for (const float spoiler : {1e30F, HUGE_VALF, -HUGE_VALF, NAN}) {
    std::vector numbers(50000, 1.0F);
    numbers[40005] = spoiler;
    numbers[40009] = -spoiler;
    const auto sums = scanned(numbers, op::sum);
    for (int i = 0; i < 40005; ++i) ASSERT_EQ(sums[i], i + 1) << spoiler;
  }
}

TEST_P(rounding, a_product_whose_factors_take_turns_stays_finite) {
  for (const index_t pairs : {64, 5000}) {
    std::vector<float> factors;
    for (index_t i = 0; i < pairs; ++i) factors.insert(factors.end(), {10, 0.1F});
    EXPECT_NEAR(product(factors), 1, 1e-3);
    EXPECT_NEAR(scanned(factors, op::product).back(), 1, 1e-3);
  }
}

TEST_P(rounding, a_zero_makes_a_product_zero_whatever_follows) {
  EXPECT_EQ(product<float>({0, 1e20F, 1e20F, 1e20F}), 0);
  for (const index_t length : {100, 100000}) {
    std::vector<float> halves(length);
    for (index_t i = 0; i < length; ++i) halves[i] = static_cast<float>(i) / 2;
    EXPECT_THAT(scanned(halves, op::product), Each(0));
  }
}

TEST_P(rounding, parts_of_a_product_do_not_overflow) {
  expect_parts_not_to_overflow<float>();
  expect_parts_not_to_overflow<double>();
}

TEST_P(rounding, parts_of_a_complex_product_do_not_overflow) {
  expect_complex_parts_not_to_overflow<float>();
  expect_complex_parts_not_to_overflow<double>();
}

TEST_P(rounding, nor_do_those_of_lanes_side_by_side) {
  for (const index_t length : {1, 8, 3000}) {
    constexpr index_t lanes = 300;
    std::vector table(length * lanes, length == 1 ? 1 : 0x1p100F);
    std::fill_n(table.begin(), length / 2 * lanes, 0x1p-100F);
    EXPECT_THAT(products(table, lanes, 0), Each(1));
    EXPECT_EQ(scanned(table, op::product, lanes, {0}).back(), 1);
  }
}

TEST_P(rounding, the_exponent_of_a_product_does_not_wrap) {
  const auto tiny = upload<float>({0x1p-128F});
  sw::array<float> result{q(), 1};
  // Its exponent is -2^32.
  sw::reduce(q(), tiny.view().broadcast({1 << 25}), result, op::product);
  EXPECT_THAT(download(result), Each(0));
}

}  // namespace
