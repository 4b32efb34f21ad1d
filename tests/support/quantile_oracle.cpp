#include "support/quantile_oracle.hpp"

#include "support/image.hpp"
#include "support/keys.hpp"
#include "support/oracle.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

namespace {

using enum sw::quantile_method;

/// So that no product is fused with a sum.
double rounded(double number) {
  const volatile double stored = number;
  return stored;
}

long double time_between(long double low, long double high, double weight, bool is_mean) {
  if (is_mean) return std::trunc((low + high) / 2);
  const auto span = static_cast<double>(high - low);
  return weight < 0.5 ? low + std::trunc(span * weight) : high - std::trunc(span * (1 - weight));
}

double number_between(double low, double high, double weight, bool is_mean) {
  const double span = high - low;
  // Where NumPy would overflow, or subtract infinities.
  if (!std::isfinite(is_mean ? low + high : span)) {
    return rounded(low * (1 - weight)) + rounded(high * weight);
  }
  if (is_mean) return (low + high) / 2;
  return weight < 0.5 ? low + rounded(span * weight) : high - rounded(span * (1 - weight));
}

long double quantile_of(const std::vector<long double>& sorted, double fraction,
                        sw::quantile_method method, bool are_times) {
  if (sorted.empty()) return NAN;
  const double place = rounded(fraction * static_cast<double>(sorted.size() - 1));
  const long double low = sorted[static_cast<std::size_t>(std::floor(place))];
  const long double high = sorted[static_cast<std::size_t>(std::ceil(place))];
  if (method == nearest) return sorted[static_cast<std::size_t>(std::nearbyint(place))];
  if (method == lower || low == high) return low;
  if (method == higher) return high;
  const bool is_mean = method == midpoint;
  const double weight = is_mean ? 0.5 : place - std::floor(place);
  if (are_times) return time_between(low, high, weight, is_mean);
  return number_between(static_cast<double>(low), static_cast<double>(high), weight, is_mean);
}

/// Rounds to the nearest, and ties to even.
std::uint64_t bits_of_real(double number, float_fields fields) {
  const int bias = (1 << (fields.exponent - 1)) - 1;
  const std::uint64_t infinity = std::uint64_t{2U * bias + 1} << fields.mantissa;
  if (std::isnan(number)) return infinity | std::uint64_t{1} << (fields.mantissa - 1);
  const std::uint64_t sign = std::signbit(number) ? 1 : 0;
  const int exponent = std::clamp(std::ilogb(number), 1 - bias, bias + 1);
  const double digits = std::nearbyint(std::ldexp(std::abs(number), fields.mantissa - exponent));
  const std::uint64_t magnitude =
      exponent > bias ? infinity
                      : (static_cast<std::uint64_t>(exponent + bias - 1) << fields.mantissa) +
                            static_cast<std::uint64_t>(digits);
  return sign << (fields.exponent + fields.mantissa) | magnitude;
}

std::uint64_t bits_of(long double number, sw::dtype type) {
  if (fields_of(type).exponent > 0) {
    const auto wide = static_cast<double>(number);
    return bits_of_real(type == sw::dtype::float64 ? wide : static_cast<float>(wide),
                        fields_of(type));
  }
  if (std::isnan(number)) return std::uint64_t{1} << 63;
  return number < 0 ? -static_cast<std::uint64_t>(-number) : static_cast<std::uint64_t>(number);
}

}  // namespace

void quantile_with_oracle(const sw::any_view& keys, std::span<const double> fractions,
                          const sw::any_view& results, sw::quantile_method method, bool skip_nans) {
  if (results.empty()) return;
  std::vector<long double> numbers;
  // A zero loses its sign.
  for (const std::byte* key : elements_of(keys))
    numbers.push_back(number_at(key, keys.dtype()) + 0);
  const std::vector<std::byte*> targets = elements_of(results);
  const std::size_t lanes = targets.size() / fractions.size();
  const auto length = static_cast<index_t>(numbers.size() / lanes);

  auto first = numbers.begin();
  for (std::size_t lane = 0; lane < lanes; ++lane, first += length) {
    std::vector<long double> sorted(first, first + length);
    const auto nans = std::erase_if(sorted, [](long double number) { return std::isnan(number); });
    if (nans > 0 && !skip_nans) sorted.clear();
    std::ranges::stable_sort(sorted);
    for (std::size_t i = 0; i < fractions.size(); ++i) {
      const bool are_times = keys.dtype() == sw::dtype::time64;
      const std::uint64_t bits =
          bits_of(quantile_of(sorted, fractions[i], method, are_times), results.dtype());
      std::memcpy(targets[i * lanes + lane], &bits, results.element_size());
    }
  }
}
