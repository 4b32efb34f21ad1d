#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/standard.hpp>

namespace stridewise::detail {

template <class Integer>
struct division {
  Integer quotient;
  Integer remainder;
};

/// A positive number that divides by multiplying, since a GPU has no instruction to divide.
class divisor {
 public:
  divisor() = default;
  STRIDEWISE_HOST_DEVICE constexpr explicit divisor(index_t value)
      : value_(value),
        reciprocal_(value >> 32 == 0 ? UINT32_MAX / static_cast<std::uint32_t>(value) : 0) {}

  /// For a divisor below 2^32.
  STRIDEWISE_HOST_DEVICE constexpr division<std::uint32_t> divide_small(std::uint32_t n) const {
    const auto value = static_cast<std::uint32_t>(value_);
    // The reciprocal is rounded down, so this estimate is right or one too small.
    const auto estimate = static_cast<std::uint32_t>(std::uint64_t{n} * reciprocal_ >> 32);
    const std::uint32_t rest = n - estimate * value;
    if (rest >= value) return {estimate + 1, rest - value};
    return {estimate, rest};
  }

  /// Rounds down, so the remainder is never negative.
  STRIDEWISE_HOST_DEVICE constexpr division<index_t> divide(index_t n) const {
    if ((n | value_) >> 32 == 0) [[likely]] {
      const auto small = divide_small(static_cast<std::uint32_t>(n));
      return {small.quotient, small.remainder};
    }
    const index_t sign = n >> 63;
    const index_t quotient = ((n ^ sign) / value_) ^ sign;
    return {quotient, n - quotient * value_};
  }

 private:
  index_t value_ = 1;
  std::uint32_t reciprocal_ = UINT32_MAX;
};

}  // namespace stridewise::detail
