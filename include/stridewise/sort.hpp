#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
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

namespace result_of {

/// For any of the sorts, and for `argsort_by`.
values_and_indices sort(const array_spec& keys);

}  // namespace result_of
}  // namespace stridewise
