#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/queue.hpp>
#include <stridewise/sort_options.hpp>

namespace stridewise {

struct top_k_options {
  /// A negative axis counts from the end.
  int axis = -1;
  /// `order::ascending` picks the least keys.
  stridewise::order order = stridewise::order::descending;
  nan_position nans = nan_position::last;
};

namespace detail {

void top_k(queue& q, const any_const_view& keys, const any_view& values, const any_view& indices,
           const top_k_options& options);

}  // namespace detail

/// Writes exactly the first k keys of each lane's stable sort, and their positions. `values` and
/// `indices` have the shape of `keys`, except that their extent along the axis is k: from 0 to the
/// lane's length.
template <class Keys, class Values, class Indices>
void top_k(queue& q, Keys&& keys, Values&& values, Indices&& indices,
           const top_k_options& options = {}) {
  detail::top_k(q, detail::key_input(keys), detail::key_output<Keys>(values),
                detail::index_output(indices), options);
}

namespace result_of {

/// `k` may be a symbol.
values_and_indices top_k(const array_spec& keys, index_t k, const top_k_options& options = {});

}  // namespace result_of
}  // namespace stridewise
