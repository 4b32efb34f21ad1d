#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/element_format.hpp>

#include <concepts>

// How the algorithms erase the types of their arguments. The compiler checks the element types that
// it knows, and core checks the others by the same rules.

namespace stridewise::detail {

/// A view, an `array` or a range: something whose element type the compiler knows.
template <class Source>
concept typed = requires { typename element_of<Source>; };

/// Erases the type of an argument that an algorithm writes.
template <class Source>
any_view output(Source& source) {
  static_assert(std::convertible_to<Source&, any_view>,
                "an output must be a view, array or contiguous range whose elements are not const");
  return source;
}

/// The same, for an output that receives the elements of a `From` unchanged.
template <class From, class To>
any_view copied_output(To& to) {
  if constexpr (typed<From> && typed<To>) {
    static_assert(format_of<element_of<From>>() == format_of<element_of<To>>(),
                  "a copy never converts: both sides need the same element type");
  }
  return output(to);
}

constexpr bool is_key(dtype type) { return kind_of(type) != number_kind::none; }

constexpr bool is_index(dtype type) { return is_integer(type) && size_of(type) >= 4; }

template <class Key>
constexpr void check_key_type() {
  static_assert(is_key(dtype_of_v<Key>),
                "a key must be a bool or a number: to sort structs, pass "
                "view.field(&T::member) as the keys of sort_by_key, or specialise dtype_of<T>");
}

template <class Keys>
any_const_view key_input(Keys& keys) {
  if constexpr (typed<Keys>) check_key_type<element_of<Keys>>();
  return keys;
}

template <class Keys, class Sorted>
any_view key_output(Sorted& sorted) {
  if constexpr (typed<Keys> && typed<Sorted>) {
    static_assert(dtype_of_v<element_of<Keys>> == dtype_of_v<element_of<Sorted>>,
                  "the sorted keys need the element type of the keys");
  }
  return output(sorted);
}

template <class Indices>
any_view index_output(Indices& indices) {
  if constexpr (typed<Indices>) {
    static_assert(is_index(dtype_of_v<element_of<Indices>>),
                  "indices must be 32- or 64-bit integers");
  }
  return output(indices);
}

template <class Indices>
any_const_view index_input(Indices& indices) {
  if constexpr (typed<Indices>) {
    static_assert(is_integer(dtype_of_v<element_of<Indices>>), "indices must be integers");
  }
  return indices;
}

/// Whether `reduce` and `scan` can write the results for elements of type `from` as `to`.
constexpr bool holds_results(dtype to, dtype from) {
  switch (kind_of(from)) {
    case number_kind::none: return false;
    case number_kind::boolean:
    case number_kind::unsigned_:
      return to == from || to == dtype::uint64 || (to == dtype::int64 && size_of(from) < 8);
    case number_kind::signed_: return to == from || to == dtype::int64;
    case number_kind::real:
      return to == from || to == (size_of(from) == 2 ? dtype::float32 : dtype::float64);
    default: return to == from;
  }
}

template <class From, class To>
any_view result_output(To& to) {
  if constexpr (typed<From> && typed<To>) {
    static_assert(holds_results(dtype_of_v<element_of<To>>, dtype_of_v<element_of<From>>),
                  "the input must be numbers, and the output must have the input's type, a 64-bit "
                  "integer type that holds every input, float for 16-bit floats, or double "
                  "for float");
  }
  return output(to);
}

}  // namespace stridewise::detail
