#pragma once

#include "core/numbers/conversion.hpp"

#include <stridewise/config.hpp>

#include <cstdint>
#include <limits>

namespace stridewise::detail {

/// A real number with the precision of `Real` and no bound on its exponent. A product is worked out
/// in parts, any of which may overflow or underflow where the whole does not.
/// `opencl/kernels/scaled.clh` is its twin.
template <class Real>
struct alignas(16) scaled {
  /// Zero, not finite, or from 2^-`step` to 2^`step`, so that the product of two is normal.
  Real mantissa;
  std::int64_t exponent;

  STRIDEWISE_HOST_DEVICE static scaled of(Real mantissa, std::int64_t exponent = 0) {
    const Real high = power_of_two(step);
    const Real low = power_of_two(-step);
    const auto magnitude = [&] { return absolute(mantissa); };
    if (low <= magnitude() && magnitude() <= high) [[likely]] {
      return {mantissa, exponent};
    }
    for (; high < magnitude() && magnitude() <= limits::max(); exponent += step) mantissa *= low;
    for (; 0 < magnitude() && magnitude() < low; exponent -= step) mantissa *= high;
    return {mantissa, exponent};
  }

  /// The nearest `Real`.
  STRIDEWISE_HOST_DEVICE Real rounded() const {
    // Beyond this, every mantissa gives zero or infinity. Half of it is the exponent of a `Real`.
    constexpr std::int64_t most = 2 * (bias - 1);
    const auto whole = static_cast<int>(exponent < -most  ? -most
                                        : exponent > most ? most
                                                          : exponent);
    return mantissa * power_of_two(whole / 2) * power_of_two(whole - whole / 2);
  }

  STRIDEWISE_HOST_DEVICE friend scaled operator*(scaled a, scaled b) {
    return of(a.mantissa * b.mantissa, a.exponent + b.exponent);
  }

  STRIDEWISE_HOST_DEVICE friend scaled operator+(scaled a, scaled b) {
    if (a.exponent == b.exponent) return of(a.mantissa + b.mantissa, a.exponent);
    // The exponent of a zero means nothing.
    const bool follows_a = b.mantissa == 0 || (a.mantissa != 0 && a.exponent > b.exponent);
    const scaled major = follows_a ? a : b;
    const scaled minor = follows_a ? b : a;
    return of(major.mantissa + scaled{minor.mantissa, minor.exponent - major.exponent}.rounded(),
              major.exponent);
  }

  STRIDEWISE_HOST_DEVICE friend scaled operator-(scaled a, scaled b) {
    return a + scaled{-b.mantissa, b.exponent};
  }

 private:
  using limits = std::numeric_limits<Real>;
  using bits = unsigned_of<sizeof(Real)>;
  static constexpr int bias = limits::max_exponent - 1;
  static constexpr int step = bias / 2 - 3;

  STRIDEWISE_HOST_DEVICE static Real power_of_two(int exponent) {
    return with_bits_of<Real>(static_cast<bits>(bias + exponent) << (limits::digits - 1));
  }

  STRIDEWISE_HOST_DEVICE static Real absolute(Real number) {
    if constexpr (sizeof(Real) == 4) {
      return __builtin_fabsf(number);
    } else {
      return __builtin_fabs(number);
    }
  }
};

}  // namespace stridewise::detail
