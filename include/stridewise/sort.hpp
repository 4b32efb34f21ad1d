#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/queue.hpp>
#include <stridewise/sort_options.hpp>

#include <optional>

// Every sort is stable, works on each lane along `options.axis`, and gives the same bytes on every
// device. An argument is a `view`, `any_view`, `array` or contiguous range, of any strides and
// alignment. A call that throws `argument_error` or `out_of_memory` has written nothing.

namespace stridewise {
namespace detail {

/// The arguments of any of the sorts below.
struct sort_call {
  const char* name;
  sort_options options;
  any_const_view keys;
  std::optional<any_view> sorted{};
  std::optional<any_view> indices{};
  std::optional<any_view> values{};
};

void sort(queue& q, const sort_call& call);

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

}  // namespace detail

/// Sorts `keys` in place.
template <class Keys>
void sort(queue& q, Keys&& keys, const sort_options& options = {}) {
  detail::sort(q, {"sort", options, detail::key_input(keys), detail::output(keys)});
}

/// Writes `keys`, in order, to `sorted`.
template <class Keys, class Sorted>
void sort_copy(queue& q, Keys&& keys, Sorted&& sorted, const sort_options& options = {}) {
  detail::sort(q,
               {"sort_copy", options, detail::key_input(keys), detail::key_output<Keys>(sorted)});
}

/// Writes the positions that would sort each lane of `keys`. Ties keep their input order.
/// Throws `argument_error` if the shapes differ or `indices` cannot hold the lane's length.
template <class Keys, class Indices>
void argsort(queue& q, Keys&& keys, Indices&& indices, const sort_options& options = {}) {
  detail::sort(q, {"argsort", options, detail::key_input(keys), {}, detail::index_output(indices)});
}

/// Does `sort_copy` and `argsort` at once.
template <class Keys, class Sorted, class Indices>
void sort_with_indices(queue& q, Keys&& keys, Sorted&& sorted, Indices&& indices,
                       const sort_options& options = {}) {
  detail::sort(q, {"sort_with_indices", options, detail::key_input(keys),
                   detail::key_output<Keys>(sorted), detail::index_output(indices)});
}

/// Sorts `keys` in place and moves `values` with them. `values` has the shape of `keys`, perhaps
/// with more axes after it. The keys may be a field of the values.
template <class Keys, class Values>
void sort_by_key(queue& q, Keys&& keys, Values&& values, const sort_options& options = {}) {
  detail::sort(q, {"sort_by_key",
                   options,
                   detail::key_input(keys),
                   detail::output(keys),
                   {},
                   detail::output(values)});
}

}  // namespace stridewise
