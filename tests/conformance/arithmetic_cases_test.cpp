#include "support/on_device.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <random>

namespace {

using sw::dtype;
using sw::op;
using testing::Each;
using testing::ElementsAre;
using testing::IsNan;

class arithmetic_cases : public on_device {
 protected:
  template <class To, class From>
  To reduced(const From& from, op operation) {
    sw::array<To> result{q(), 1};
    sw::reduce(q(), from, result, operation);
    return download(result).front();
  }

  template <class To, class From>
  std::vector<To> scanned(const From& from, op operation, sw::scan_options options = {}) {
    sw::array<To> results{q(), from.size()};
    sw::scan(q(), from, results, operation, options);
    return download(results);
  }
};
INSTANTIATE_TEST_SUITE_P(, arithmetic_cases, every_device(), device_label);

TEST_P(arithmetic_cases, a_scan_starts_at_an_odd_element) {
  auto data = upload<std::int16_t>({1, 2, 3, 4, 5});
  EXPECT_THAT(scanned<std::int16_t>(data.view().slice(0, 1, 5), op::sum), ElementsAre(2, 5, 9, 14));
}

TEST_P(arithmetic_cases, integers_wrap_unless_the_output_is_wider) {
  auto data = upload<std::int8_t>({100, 100, -128});
  EXPECT_THAT(scanned<std::int8_t>(data, op::sum), ElementsAre(100, -56, 72));
  EXPECT_THAT(scanned<std::int64_t>(data, op::sum), ElementsAre(100, 200, 72));
}

TEST_P(arithmetic_cases, an_exclusive_scan_starts_with_the_identity) {
  auto data = upload<std::int8_t>({3, 2, 4});
  const sw::scan_options exclusive{.exclusive = true};
  EXPECT_THAT(scanned<std::int8_t>(data, op::sum, exclusive), ElementsAre(0, 3, 5));
  EXPECT_THAT(scanned<std::int8_t>(data, op::product, exclusive), ElementsAre(1, 3, 6));
  EXPECT_THAT(scanned<std::int8_t>(data, op::min, exclusive), ElementsAre(127, 3, 2));
  EXPECT_THAT(scanned<std::int8_t>(data, op::max, exclusive), ElementsAre(-128, 3, 3));
}

TEST_P(arithmetic_cases, min_and_max_propagate_nan_of_either_sign) {
  for (const float nan : {NAN, -NAN}) {
    auto data = upload<float>({1, nan, -HUGE_VALF, HUGE_VALF});
    for (const op operation : {op::min, op::max}) {
      EXPECT_THAT(reduced<float>(data, operation), IsNan());
      EXPECT_THAT(scanned<float>(data, operation), ElementsAre(1, IsNan(), IsNan(), IsNan()));
    }
  }
  auto zeros = upload<float>({0.0F, -0.0F, 0.0F});
  EXPECT_TRUE(std::signbit(reduced<float>(zeros, op::min)));
  EXPECT_FALSE(std::signbit(reduced<float>(zeros, op::max)));
}

TEST_P(arithmetic_cases, one_complex_infinity_is_its_own_product) {
  const std::complex infinite{HUGE_VALF, 0.0F};
  EXPECT_EQ(reduced<std::complex<float>>(upload(std::vector{infinite}), op::product), infinite);
}

TEST_P(arithmetic_cases, half_floats_accumulate_in_float) {
  auto ones = upload(std::vector(4096, sw::float16{0x3c00}));
  EXPECT_EQ(reduced<sw::float16>(ones, op::sum).bits, 0x6c00);
  EXPECT_EQ(reduced<float>(ones.view().slice(0, 0, 4095), op::sum), 4095);
}

TEST_P(arithmetic_cases, an_empty_sum_is_0_and_an_empty_min_is_refused) {
  auto results = upload<float>({7, 7, 7});
  const sw::view<const float, 2> nothing{nullptr, {3, 0}};
  EXPECT_THAT([&] { sw::reduce(q(), nothing, results, op::min, {1}); },
              refuses("from has shape (3, 0), but a min needs at least one element"));
  EXPECT_THAT([&] { reduced<float>(nothing, op::max); }, refuses("a max needs"));
  sw::reduce(q(), nothing, results.view().slice(0, 0, 0), op::min, {0});
  sw::scan(q(), nothing, view_at(start_of(results), dtype::float32, {3, 0}), op::min);
  EXPECT_THAT(download(results), Each(7));
  sw::reduce(q(), nothing, results, op::sum, {1});
  EXPECT_THAT(download(results), Each(0));
  EXPECT_EQ(reduced<float>(nothing, op::product), 1);
}

TEST_P(arithmetic_cases, a_view_of_rank_0_is_its_own_result) {
  auto data = upload<int>({5});
  sw::array<int, 0> result{q(), std::array<index_t, 0>{}};
  sw::reduce(q(), data.view().at(0, 0), result, op::product);
  EXPECT_THAT(download(result.view().reshaped({1})), ElementsAre(5));
}

TEST_P(arithmetic_cases, the_stride_of_a_single_element_may_be_anything) {
  auto data = upload<int>({5});
  sw::array<int> result{q(), 1};
  for (const index_t stride : {INT64_MIN, INT64_MAX}) {
    const auto single = view_at(start_of(data), dtype::int32, {1}, {stride}).typed<int>();
    sw::reduce(q(), single, result, op::sum, {0});
    EXPECT_THAT(download(result), ElementsAre(5));
    EXPECT_THAT(scanned<int>(single, op::sum), ElementsAre(5));
  }
}

TEST_P(arithmetic_cases, counts_past_32_bits) {
  auto one = upload<std::uint8_t>({1});
  for (const index_t size : {(1L << 31) - 1, 1L << 31, (1L << 32) + 1}) {
    EXPECT_EQ(reduced<std::int64_t>(one.view().broadcast({size}), op::sum), size);
  }
}

TEST_P(arithmetic_cases, float_results_have_the_same_bits_on_every_run) {
  auto tenths = upload(std::vector(1000000, 0.1F));
  const auto first = scanned<float>(tenths, op::sum);
  const auto total = reduced<float>(tenths, op::sum);
  for (int run = 1; run < 100; ++run) {
    ASSERT_TRUE(scanned<float>(tenths, op::sum) == first);
    ASSERT_EQ(reduced<float>(tenths, op::sum), total);
  }
}

TEST_P(arithmetic_cases, float_results_depend_on_no_aligned_offset_and_no_thread_count) {
  std::vector<float> host(600000);
  std::ranges::generate(host, [random = std::mt19937{1}]() mutable {
    return std::normal_distribution<float>{}(random);
  });
  sw::array<float> room{q(), host.size() + 8};
  const int usual_threads = sw::cpu::max_threads();
  for (const index_t width : {1, 3, 40, 6000}) {
    for (const int axis : {0, 1}) {
      const auto results = [&](index_t offset, int threads) {
        const auto flat = room.view().slice(0, offset, offset + std::ssize(host));
        const auto table = flat.reshaped({flat.size() / width, width});
        sw::array<float> totals{q(), table.extent(1 - axis)};
        sw::copy(q(), host, flat);
        sw::cpu::set_max_threads(threads);
        sw::reduce(q(), table, totals, op::sum, {axis});
        sw::scan(q(), table, table, op::sum, {axis});
        sw::cpu::set_max_threads(usual_threads);
        return std::pair{download(totals), download(flat)};
      };
      EXPECT_TRUE(results(0, 1) == results(1, 3)) << "width " << width << ", axis " << axis;
    }
  }
}

TEST_P(arithmetic_cases, rounding_errors_stay_as_small_as_in_pairwise_summation) {
  // One running total of this many tenths is wrong by 15%.
  constexpr index_t size = 1 << 24;
  constexpr double tolerance = 24 * std::numeric_limits<float>::epsilon();
  sw::array<float> data{q(), size};
  for (const index_t width : {1, 4, 64}) {
    const auto table = data.view().reshaped({size / width, width});
    const auto error = [](float sum, index_t count) {
      return std::abs(sum / (double{0.1F} * static_cast<double>(count)) - 1);
    };
    sw::array<float> totals{q(), width};
    sw::fill(q(), data, 0.1F);
    sw::reduce(q(), table, totals, op::sum, {0});
    EXPECT_LT(error(download(totals).back(), size / width), tolerance);

    sw::scan(q(), table, table, op::sum, {0});
    double worst = 0;
    for (index_t count = 0; const float sum : download(table.column(0)))
      worst = std::max(worst, error(sum, ++count));
    EXPECT_LT(worst, tolerance);
  }
}

TEST_P(arithmetic_cases, shapes_that_do_not_match_are_refused) {
  auto data = upload<int>({7, 7, 7, 7, 7, 7});
  const auto table = data.view().reshaped({2, 3});
  EXPECT_THAT([&] { sw::reduce(q(), table, table.row(0), op::sum, {1}); },
              refuses("to has shape (3,) but for axis 1 of (2, 3) it must have (2,) or (2, 1)"));
  EXPECT_THAT([&] { sw::reduce(q(), table, table, op::sum, {0}); }, refuses("(3,) or (1, 3)"));
  EXPECT_THAT([&] { sw::reduce(q(), table, table.row(0), op::sum); },
              refuses("with no axis it must have one element"));
  EXPECT_THAT([&] { sw::reduce(q(), table, table.row(0), op::sum, {-3}); },
              refuses("reduce: axis -3 is out of range for rank 2"));
  EXPECT_THAT([&] { sw::scan(q(), table, table.transposed(), op::sum); },
              refuses("scan: to has shape (3, 2) but from has (2, 3)"));
  EXPECT_THAT([&] { sw::scan(q(), table, table, op::sum, {2}); }, refuses("scan: axis 2"));
  EXPECT_THAT(([&] { sw::scan(q(), table, table.row(0).broadcast({2, 3}), op::sum); }),
              refuses("to is written"));
  EXPECT_THAT(download(data), Each(7));
}

TEST_P(arithmetic_cases, types_that_would_narrow_or_have_no_such_operation_are_refused) {
  auto data = upload<std::int64_t>({7, 7});
  const auto refused = [&](sw::element_format from, sw::element_format to, op operation,
                           const std::string& text) {
    const sw::any_view input = view_at(start_of(data), from, {1});
    const sw::any_view output = view_at(start_of(data), to, {1});
    EXPECT_THAT([&] { sw::reduce(q(), input, output, operation); }, refuses(text));
    EXPECT_THAT([&] { sw::scan(q(), input, output, operation); }, refuses(text));
  };
  refused(dtype::int64, dtype::int32, op::sum, "to has type int32 but for int64 it must be int64");
  refused(dtype::int8, dtype::uint64, op::sum, "for int8 it must be int8 or int64");
  refused(dtype::uint64, dtype::int64, op::max, "for uint64 it must be uint64");
  refused(dtype::uint8, dtype::float32, op::sum, "it must be uint8 or int64 or uint64");
  refused(dtype::float16, dtype::bfloat16, op::sum, "it must be float16 or float32");
  refused(dtype::float64, dtype::float32, op::sum, "it must be float64");
  refused(dtype::complex64, dtype::complex64, op::min, "complex64, which has no min or max");
  refused(dtype::time64, dtype::time64, op::sum, "time64, which has only min and max");
  refused({dtype::opaque, 4}, {dtype::opaque, 4}, op::sum, "but must be numbers");
  refused(dtype::int32, dtype::int32, op{9}, "the operation is 9");
  EXPECT_THAT(download(data), Each(7));
}

}  // namespace
