#pragma once

#include "core/numbers/conversion.hpp"
#include "core/numbers/key_order.hpp"

#include <stridewise/quantile_method.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace stridewise::detail {

/// Where a quantile lies in a sorted lane.
struct quantile_place {
  index_t low = 0;
  /// How far it lies towards the next key. That key is needed only if this is above 0.
  double weight = 0;
};

/// The one definition of a quantile. A back end counts a lane's NaNs, asks for the `place_of` each
/// fraction, finds the codes that are there, and gives them to `write`.
struct quantile_rule {
  /// Ascending, with NaNs last.
  key_order<std::uint64_t> order;
  dtype from = dtype::opaque;
  dtype to = dtype::opaque;  ///< A real type, or `from`.
  int key_size = 0;
  quantile_method method = quantile_method::linear;
  bool skips_nans = false;
  /// Whether `from` has NaNs. Their `canonical` code is `order.highest`.
  bool has_nans = false;

  /// Among how many of a lane's first codes its quantiles lie. If none, they are NaN.
  STRIDEWISE_HOST_DEVICE index_t counted(index_t length, index_t nans) const {
    return nans == 0 || skips_nans ? length - nans : 0;
  }

  /// `count` is above 0.
  STRIDEWISE_HOST_DEVICE quantile_place place_of(double fraction, index_t count) const {
    const double exact = product(static_cast<double>(count - 1), fraction);
    if (exact >= static_cast<double>(count - 1)) return {count - 1};
    const auto low = static_cast<index_t>(exact);
    const double weight = exact - static_cast<double>(low);
    if (weight == 0 || method == quantile_method::lower) return {low};
    if (method == quantile_method::linear) return {low, weight};
    if (method == quantile_method::midpoint) return {low, 0.5};
    const bool is_later =
        method == quantile_method::higher || weight > 0.5 || (weight == 0.5 && low % 2 == 1);
    return {is_later ? low + 1 : low};
  }

  /// Takes `canonical` codes. `result` is aligned.
  STRIDEWISE_HOST_DEVICE void write(std::byte* result, std::uint64_t low, std::uint64_t high,
                                    double weight) const {
    const bool is_key = weight == 0 || low == high;
    if (is_key && to == from) return store(result, key_of(low));
    if (to == dtype::time64) return store(result, time_between(key_of(low), key_of(high), weight));
    const double first = number_of(key_of(low));
    store_real(result, is_key ? first : between(first, number_of(key_of(high)), weight));
  }

  STRIDEWISE_HOST_DEVICE void write_nan(std::byte* result) const {
    if (to == dtype::time64) return store(result, std::uint64_t{1} << 63);
    // Devices differ in the NaNs that they compute and convert.
    if (to == dtype::float64) put(result, std::uint64_t{0x7ff8} << 48);
    if (to == dtype::float32) put(result, std::uint32_t{0x7fc00000});
    if (to == dtype::float16) put(result, float16{0x7e00});
    if (to == dtype::bfloat16) put(result, bfloat16{0x7fc0});
  }

 private:
  static constexpr double greatest = std::numeric_limits<double>::max();

  /// Never fused with a sum, so that every device rounds as NumPy does.
  STRIDEWISE_HOST_DEVICE static double product(double a, double b) {
#ifdef __CUDA_ARCH__
    return __dmul_rn(a, b);
#else
    const volatile double rounded = a * b;
    return rounded;
#endif
  }

  /// For `low` < `high`. An infinite end wins, and two give NaN.
  STRIDEWISE_HOST_DEVICE double between(double low, double high, double weight) const {
    const bool is_mean = method == quantile_method::midpoint;
    const double joined = is_mean ? low + high : high - low;
    if (!(std::fabs(joined) <= greatest)) return product(low, 1 - weight) + product(high, weight);
    if (is_mean) return joined / 2;
    return weight < 0.5 ? low + product(joined, weight) : high - product(joined, 1 - weight);
  }

  /// Rounds towards the nearer of the two, but a mean towards 0, as NumPy does.
  STRIDEWISE_HOST_DEVICE std::uint64_t time_between(std::uint64_t low, std::uint64_t high,
                                                    double weight) const {
    if (method == quantile_method::midpoint) {
      const std::uint64_t mean = low + (high - low) / 2;
      return mean + (mean >> 63 & (high - low));
    }
    const auto part = [span = static_cast<double>(high - low)](double share) {
      return static_cast<std::uint64_t>(product(span, share));
    };
    return weight < 0.5 ? low + part(weight) : high - part(1 - weight);
  }

  STRIDEWISE_HOST_DEVICE std::uint64_t key_of(std::uint64_t code) const {
    return with_unsigned(key_size, [&]<class Key>(Key) -> std::uint64_t {
      return order.as<Key>().decode(static_cast<Key>(code));
    });
  }

  STRIDEWISE_HOST_DEVICE double number_of(std::uint64_t key) const {
    if (from == dtype::float64) return with_bits_of<double>(key);
    if (has_nans) {
      const auto half = static_cast<std::uint16_t>(key);
      return with_bits_of<float>(from == dtype::float32   ? static_cast<std::uint32_t>(key)
                                 : from == dtype::float16 ? widen<std::uint32_t>(float16{half})
                                                          : widen<std::uint32_t>(bfloat16{half}));
    }
    // The order of signed integers flips their sign bit, and that of the others nothing.
    if (order.flip == 0) return static_cast<double>(key);
    return static_cast<double>(static_cast<std::int64_t>((key ^ order.flip) - order.flip));
  }

  template <class T>
  STRIDEWISE_HOST_DEVICE static void put(std::byte* result, T value) {
    *reinterpret_cast<T*>(result) = value;
  }

  STRIDEWISE_HOST_DEVICE void store(std::byte* result, std::uint64_t key) const {
    with_unsigned(key_size, [&]<class Key>(Key) { put(result, static_cast<Key>(key)); });
  }

  STRIDEWISE_HOST_DEVICE void store_real(std::byte* result, double number) const {
    if (number != number) return write_nan(result);
    if (to == dtype::float64) return put(result, number);
    const auto bits = with_bits_of<std::uint32_t>(static_cast<float>(number));
    if (to == dtype::float32) return put(result, bits);
    if (to == dtype::float16) return put(result, narrow<float16>(bits));
    put(result, narrow<bfloat16>(bits));
  }
};

}  // namespace stridewise::detail
