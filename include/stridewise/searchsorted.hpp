#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/queue.hpp>
#include <stridewise/sort_options.hpp>

#include <cstdint>

namespace stridewise {

/// Where a value goes among the keys that tie with it.
enum class side : std::uint8_t { left, right };

struct searchsorted_options {
  stridewise::side side = stridewise::side::left;
  /// How the table was sorted.
  stridewise::order order = stridewise::order::ascending;
  nan_position nans = nan_position::last;
  /// The last axis of the table and of the values holds the parts of one key, which are compared
  /// in turn, like the letters of a word. The shapes that the call speaks of then omit that axis.
  bool by_rows = false;
};

namespace detail {

void searchsorted(queue& q, const any_const_view& sorted, const any_const_view& values,
                  const any_view& indices, const searchsorted_options& options);

}  // namespace detail

/// Writes, for each value, the position at which it could be inserted into the table `sorted`. A
/// table of rank 1 serves values of any shape. With more axes, each lane along the last one serves
/// that lane of `values`. Different types are compared in the one that NumPy promotes both to.
/// If the table is not sorted, each position is still from 0 to its length.
template <class Sorted, class Values, class Indices>
void searchsorted(queue& q, Sorted&& sorted, Values&& values, Indices&& indices,
                  const searchsorted_options& options = {}) {
  detail::searchsorted(q, detail::key_input(sorted), detail::key_input(values),
                       detail::index_output(indices), options);
}

namespace result_of {

/// The shape of `values`.
array_spec searchsorted(const array_spec& sorted, const array_spec& values,
                        const searchsorted_options& options = {});

}  // namespace result_of
}  // namespace stridewise
