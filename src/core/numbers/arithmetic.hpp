#pragma once

#include "core/numbers/conversion.hpp"
#include "core/numbers/key_order.hpp"
#include "core/numbers/scaled.hpp"

#include <stridewise/config.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/op.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

// The one definition of what `reduce` and `scan` compute. An operation has an `identity` and
// combines two values; each number passes through `enter` on its way in and `leave` on its way out.

namespace stridewise::detail {

/// Elements of type `from` are widened to `accumulator`, combined, and narrowed to `to`. Either is
/// `opaque` for the results of chunks that stay `scaled`.
struct arithmetic {
  op operation = op::sum;
  dtype from{};
  dtype accumulator{};  ///< The same as `to`, or else of 4 bytes and wider than it.
  dtype to{};
  key_order<std::uint64_t> order;  ///< For `min` and `max`: the winner has the greatest code.
  std::uint64_t least_code = 0;    ///< Of the numbers that `to` holds.

  /// Whether sums round, so that their order matters.
  bool is_rounded_sum() const { return operation == op::sum && !is_integer(accumulator); }
  /// Whether the values that it combines are `scaled`.
  bool is_scaled() const { return operation == op::product && !is_integer(accumulator); }
  index_t value_size() const {
    if (!is_scaled()) return size_of(accumulator);
    return (is_complex(accumulator) ? 2 : 1) * index_t{sizeof(scaled<double>)};
  }
  /// The type in which the results of chunks wait for the next pass. Its size is `value_size()`.
  dtype partial() const { return is_scaled() ? dtype::opaque : accumulator; }
};

/// The types have been checked. Integers accumulate in at least `narrowest` bytes: 1 or 4.
/// Unless `nan_wins`, a `min` or `max` is NaN only if all of its elements are.
arithmetic make_arithmetic(op operation, dtype from, dtype to, index_t narrowest,
                           bool nan_wins = true);

template <class Real>
struct complex_number {
  Real real;
  Real imag;

  STRIDEWISE_HOST_DEVICE friend complex_number operator+(complex_number a, complex_number b) {
    return {a.real + b.real, a.imag + b.imag};
  }
};

template <class T>
struct plain_operation {
  using number_type = T;
  using value_type = T;

  T identity;

  STRIDEWISE_HOST_DEVICE T enter(T number) const { return number; }
  STRIDEWISE_HOST_DEVICE T leave(T value) const { return value; }
};

template <class T>
struct addition : plain_operation<T> {
  STRIDEWISE_HOST_DEVICE T operator()(T a, T b) const { return a + b; }
};

/// Of unsigned integers.
template <class T>
struct multiplication : plain_operation<T> {
  STRIDEWISE_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (sizeof(T) < sizeof(int)) return std::uint32_t{a} * b;  // An `int` could overflow.
    return a * b;
  }
};

template <class Real>
struct scaled_multiplication {
  using number_type = Real;
  using value_type = scaled<Real>;

  value_type identity{1, 0};

  STRIDEWISE_HOST_DEVICE value_type enter(Real number) const { return value_type::of(number); }
  STRIDEWISE_HOST_DEVICE Real leave(value_type value) const { return value.rounded(); }
  STRIDEWISE_HOST_DEVICE value_type operator()(value_type a, value_type b) const { return a * b; }
};

template <class Real>
struct scaled_multiplication<complex_number<Real>> {
  using number_type = complex_number<Real>;
  using value_type = complex_number<scaled<Real>>;

  value_type identity{{1, 0}, {0, 0}};

  STRIDEWISE_HOST_DEVICE value_type enter(number_type number) const {
    return {scaled<Real>::of(number.real), scaled<Real>::of(number.imag)};
  }
  STRIDEWISE_HOST_DEVICE number_type leave(value_type value) const {
    return {value.real.rounded(), value.imag.rounded()};
  }
  STRIDEWISE_HOST_DEVICE value_type operator()(value_type a, value_type b) const {
    // One must change nothing, but the formula would make NaN of its zero times an infinity.
    if (is_one(a)) return b;
    if (is_one(b)) return a;
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
  }

 private:
  STRIDEWISE_HOST_DEVICE static bool is_one(const value_type& value) {
    return value.imag.mantissa == 0 && value.real.mantissa == 1 && value.real.exponent == 0;
  }
};

template <class Operation>
inline constexpr bool is_scaled =
    !std::is_same_v<typename Operation::number_type, typename Operation::value_type>;

template <class Operation, class T = typename Operation::value_type>
inline constexpr bool is_rounded_sum =
    std::is_same_v<Operation, addition<T>> && !std::is_integral_v<T>;

/// A scaled operation on the results of chunks, which are its values already.
template <class Operation, class T = typename Operation::value_type>
struct on_partials : plain_operation<T> {
  using on_numbers = Operation;

  STRIDEWISE_HOST_DEVICE on_partials() : plain_operation<T>{Operation{}.identity} {}

  STRIDEWISE_HOST_DEVICE T operator()(T a, T b) const { return Operation{}(a, b); }
};

/// `min` and `max` of every type of one width: the last key in an order.
template <class Bits>
struct extreme {
  using number_type = Bits;
  using value_type = Bits;

  Bits identity;
  key_order<Bits> order;

  STRIDEWISE_HOST_DEVICE Bits enter(Bits number) const { return order.encode(number); }
  STRIDEWISE_HOST_DEVICE Bits leave(Bits code) const { return order.decode(code); }
  STRIDEWISE_HOST_DEVICE Bits operator()(Bits a, Bits b) const { return a < b ? b : a; }
};

/// A part of a lane, in a scan: the results before it and at its end, and its own last running
/// value, from which `end` was worked out.
template <class T>
struct scan_part {
  T start;
  T end;
  T total;
};

/// The result of a scan where the running value within `part` is `running`.
template <class Operation, class T>
STRIDEWISE_HOST_DEVICE T result_in(const Operation& op, const scan_part<T>& part, T running) {
  return op(part.start, running);
}

/// `end` was added up in another order than `start + total`, and may differ by a rounding error.
/// So a sum is `end` wherever it has reached the total, and elsewhere keeps to its side of `end`.
/// Then from one part to the next, too, a positive number never lowers it and a zero leaves it.
template <std::floating_point Real>
STRIDEWISE_HOST_DEVICE Real result_in(const addition<Real>& /*op*/, const scan_part<Real>& part,
                                      Real running) {
  const Real sum = part.start + running;
  const bool passes_end =
      ((running <= part.total) & (sum > part.end)) | ((running >= part.total) & (sum < part.end));
  return passes_end ? part.end : sum;
}

template <class Real>
STRIDEWISE_HOST_DEVICE complex_number<Real> result_in(const addition<complex_number<Real>>& /*op*/,
                                                      const scan_part<complex_number<Real>>& part,
                                                      complex_number<Real> running) {
  const auto& [start, end, total] = part;
  return {result_in(addition<Real>{}, {start.real, end.real, total.real}, running.real),
          result_in(addition<Real>{}, {start.imag, end.imag, total.imag}, running.imag)};
}

/// Whether elements of a narrower type can be the input of an operation, which spares the compiler
/// the loops that nothing reaches.
template <class Stored, class Operation, class T = typename Operation::number_type>
inline constexpr bool widens_for =
    kind_of(dtype_of_v<Stored>) == number_kind::real
        ? std::is_floating_point_v<T> || std::is_same_v<Operation, extreme<T>>
        : std::is_integral_v<T>;

/// Calls `f` with the operation of `math`, whose accumulator has `Size` bytes.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <int Size, class Function>
STRIDEWISE_HOST_DEVICE void with_operation(const arithmetic& math, Function f) {
  const auto sum_or_product = [&]<class T>(T zero) {
    if (math.operation == op::sum) return f(addition<T>{{zero}});
    if constexpr (std::is_integral_v<T>) {
      f(multiplication<T>{{1}});
    } else {
      f(scaled_multiplication<T>{});
    }
  };
  if constexpr (Size == 16) {
    sum_or_product(complex_number<double>{});
  } else {
    using bits = unsigned_of<Size>;
    if (math.operation == op::min || math.operation == op::max) {
      return f(extreme<bits>{static_cast<bits>(math.least_code), math.order.as<bits>()});
    }
    if constexpr (Size == 4) {
      if (math.accumulator == dtype::float32) return sum_or_product(0.0F);
    } else if constexpr (Size == 8) {
      if (math.accumulator == dtype::float64) return sum_or_product(0.0);
      if (math.accumulator == dtype::complex64) return sum_or_product(complex_number<float>{});
    }
    sum_or_product(bits{});
  }
}

}  // namespace stridewise::detail
