#pragma once

#include "core/conversion.hpp"
#include "core/key_order.hpp"

#include <stridewise/config.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/op.hpp>

#include <cstdint>
#include <type_traits>

// The one definition of what `reduce` and `scan` compute. An operation has an `identity` and
// combines two values; each number passes through `enter` on its way in and `leave` on its way out.

namespace stridewise::detail {

/// Elements of type `from` are widened to `accumulator`, combined, and narrowed to `to`.
struct arithmetic {
  op operation = op::sum;
  dtype from{};
  dtype accumulator{};  ///< The same as `to`, or else of 4 bytes and wider.
  dtype to{};
  key_order<std::uint64_t> order;  ///< For `min` and `max`: the winner has the greatest code.
  std::uint64_t least_code = 0;    ///< Of the numbers that `to` holds.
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

  STRIDEWISE_HOST_DEVICE friend complex_number operator*(complex_number a, complex_number b) {
    // One must change nothing, but the formula would make NaN of its zero times an infinity.
    if (a.real == 1 && a.imag == 0) return b;
    if (b.real == 1 && b.imag == 0) return a;
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
  }
};

template <class T>
struct plain_operation {
  using value_type = T;

  T identity;

  STRIDEWISE_HOST_DEVICE T enter(T number) const { return number; }
  STRIDEWISE_HOST_DEVICE T leave(T value) const { return value; }
};

template <class T>
struct addition : plain_operation<T> {
  STRIDEWISE_HOST_DEVICE T operator()(T a, T b) const { return a + b; }
};

template <class T>
struct multiplication : plain_operation<T> {
  STRIDEWISE_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (sizeof(T) < sizeof(int)) return std::uint32_t{a} * b;  // An `int` could overflow.
    return a * b;
  }
};

/// `min` and `max` of every type of one width: the last key in an order.
template <class Bits>
struct extreme {
  using value_type = Bits;

  Bits identity;
  key_order<Bits> order;

  STRIDEWISE_HOST_DEVICE Bits enter(Bits number) const { return order.encode(number); }
  STRIDEWISE_HOST_DEVICE Bits leave(Bits code) const { return order.decode(code); }
  STRIDEWISE_HOST_DEVICE Bits operator()(Bits a, Bits b) const { return a < b ? b : a; }
};

/// Whether elements of a narrower type can be the input of an operation, which spares the compiler
/// the loops that nothing reaches.
template <class Stored, class Operation, class T = Operation::value_type>
inline constexpr bool widens_for =
    dtype_of_v<Stored> == dtype::float16 || dtype_of_v<Stored> == dtype::bfloat16
        ? std::is_same_v<T, float> || std::is_same_v<Operation, extreme<T>>
        : std::is_integral_v<T>;

/// Calls `f` with the operation of `math`, whose accumulator has `Size` bytes.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <int Size, class Function>
STRIDEWISE_HOST_DEVICE void with_operation(const arithmetic& math, Function f) {
  const auto sum_or_product = [&]<class T>(T one) {
    math.operation == op::sum ? f(addition<T>{{T{}}}) : f(multiplication<T>{{one}});
  };
  if constexpr (Size == 16) {
    sum_or_product(complex_number<double>{1, 0});
  } else {
    using bits = unsigned_of<Size>;
    if (math.operation == op::min || math.operation == op::max) {
      return f(extreme<bits>{static_cast<bits>(math.least_code), math.order.as<bits>()});
    }
    if constexpr (Size == 4) {
      if (math.accumulator == dtype::float32) return sum_or_product(1.0F);
    } else if constexpr (Size == 8) {
      if (math.accumulator == dtype::float64) return sum_or_product(1.0);
      if (math.accumulator == dtype::complex64) return sum_or_product(complex_number<float>{1, 0});
    }
    sum_or_product(bits{1});
  }
}

}  // namespace stridewise::detail
