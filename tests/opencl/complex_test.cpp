#include "opencl/own_kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>

extern const char* const complex_cl;

namespace {

/// Its range holds any product of two doubles.
using exact = std::complex<long double>;

template <class Real>
struct results {
  std::complex<Real> sum, difference, product, quotient, scaled, polar;
  std::complex<Real> negation, conjugate, exp, log, sqrt, abs_and_arg, norm_and_equal;
};

template <class Real>
using limits = std::numeric_limits<Real>;

/// Each part must be within a few roundings of its own size or of `floor`, or overflow as it
/// should.
template <class Real>
testing::AssertionResult is_close(std::complex<Real> found, exact wanted, exact floor = 0) {
  const auto close = [](Real part, long double truth, long double least) {
    if (part == static_cast<Real>(truth)) return true;
    const long double size = std::max(std::abs(truth), least);
    return std::abs(part - truth) <= 16 * limits<Real>::epsilon() * size + limits<Real>::min();
  };
  if (close(found.real(), wanted.real(), floor.real()) &&
      close(found.imag(), wanted.imag(), floor.imag())) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << found << " is not " << wanted;
}

class opencl_complex : public on_device {
 protected:
  /// Calls `check(a, b, results)` for each pair of operands.
  template <class Real, class Check>
  void for_each_pair(const std::vector<std::complex<Real>>& operands, Check check) {
    if (sizeof(Real) == 8 && !facts_of(q()).has_doubles) return;
    const auto kernel = sw::opencl::program{q(), complex_cl}.kernel(
        sizeof(Real) == 8 ? "evaluate_cdouble" : "evaluate_cfloat");
    const std::size_t n = operands.size();
    const auto input = upload(operands);
    constexpr int count = sizeof(results<Real>) / sizeof(std::complex<Real>);
    sw::array<std::complex<Real>, 3> output{q(), {n, n, count}};
    sw::opencl::launch_folded(q(), kernel, {n, n}, input, output);
    const auto found =
        download(output.view().reshaped({output.size()}).template as<results<Real>>());
    for (std::size_t i = 0; i < n * n && !HasFailure(); ++i) {
      SCOPED_TRACE(testing::Message() << operands[i / n] << " and " << operands[i % n]);
      check(exact{operands[i / n]}, exact{operands[i % n]}, found[i]);
    }
  }

  template <class Real>
  void check_ordinary_numbers() {
    const std::vector<std::complex<Real>> operands{{1, 2},  {-3, 0.5}, {0.25, -7},  {-2, -2},
                                                   {-4, 0}, {0, 1},    {-4, -0.0F}, {1, 0}};
    for_each_pair(operands, [](exact a, exact b, const results<Real>& found) {
      EXPECT_TRUE(is_close(found.sum, a + b));
      EXPECT_TRUE(is_close(found.difference, a - b));
      EXPECT_TRUE(is_close(found.product, a * b));
      EXPECT_TRUE(is_close(found.quotient, a / b));
      EXPECT_TRUE(is_close(found.scaled, a * b.real()));
      EXPECT_TRUE(is_close(found.polar, a.real() * std::polar(1.0L, b.real())));
      EXPECT_TRUE(is_close(found.negation, -a));
      EXPECT_TRUE(is_close(found.conjugate, std::conj(a)));
      EXPECT_TRUE(is_close(found.exp, std::exp(a)));
      EXPECT_TRUE(is_close(found.log, std::log(a), 1));
      EXPECT_TRUE(is_close(found.sqrt, std::sqrt(a)));
      EXPECT_TRUE(is_close(found.abs_and_arg, {std::abs(a), std::arg(a)}));
      EXPECT_TRUE(is_close(found.norm_and_equal, {std::norm(a), a == b ? 1.0L : 0.0L}));
    });
  }

  template <class Real>
  void check_extreme_numbers() {
    const std::array<Real, 7> parts{0,
                                    limits<Real>::min(),
                                    -limits<Real>::min() * 1000,
                                    -1.5,
                                    std::sqrt(limits<Real>::max()) * 3,
                                    -limits<Real>::max() / 3,
                                    limits<Real>::max() / 8 * 7};
    std::vector<std::complex<Real>> operands;
    for (const Real real : parts) {
      for (const Real imag : parts) {
        if (real != 0 || imag != 0) operands.emplace_back(real, imag);
      }
    }
    for_each_pair(operands, [](exact a, exact b, const results<Real>& found) {
      // The terms of each part may cancel.
      const exact terms{std::abs(a.real() * b.real()) + std::abs(a.imag() * b.imag()),
                        std::abs(a.imag() * b.real()) + std::abs(a.real() * b.imag())};
      EXPECT_TRUE(is_close(found.quotient, a / b, terms / std::norm(b)));
      EXPECT_TRUE(is_close(found.abs_and_arg, {std::abs(a), std::arg(a)}, {0, 1}));
      EXPECT_TRUE(is_close(found.log, std::log(a), {1, 1}));
      EXPECT_TRUE(is_close(found.sqrt, std::sqrt(a)));
    });
  }

  template <class Real>
  void check_zeros_and_infinities() {
    constexpr Real infinity = limits<Real>::infinity();
    const std::vector<std::complex<Real>> operands{{0, 0}, {1, -2}, {infinity, 1}, {-3, -infinity}};
    const auto kind = [](exact z) {
      if (std::isinf(z.real()) || std::isinf(z.imag())) return FP_INFINITE;
      return std::fpclassify(std::abs(z));
    };
    for_each_pair(operands, [&](exact a, exact b, const results<Real>& found) {
      EXPECT_EQ(kind(found.quotient), kind(a / b));
      EXPECT_TRUE(is_close(found.sqrt, std::sqrt(a)));
      EXPECT_TRUE(is_close(found.log, std::log(a)));
    });
  }
};
INSTANTIATE_TEST_SUITE_P(, opencl_complex, testing::Values("opencl:0"), device_label);

TEST_P(opencl_complex, agrees_with_the_standard_library) {
  check_ordinary_numbers<float>();
  check_ordinary_numbers<double>();
}

TEST_P(opencl_complex, overflows_and_underflows_only_where_the_result_does) {
  check_extreme_numbers<float>();
  check_extreme_numbers<double>();
}

TEST_P(opencl_complex, treats_zeros_and_infinities_as_the_standard_library_does) {
  check_zeros_and_infinities<float>();
  check_zeros_and_infinities<double>();
}

}  // namespace
