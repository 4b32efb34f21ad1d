#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/queue.hpp>
#include <stridewise/sort_options.hpp>

namespace stridewise {

struct kth_value_options {
  /// A negative axis counts from the end.
  int axis = -1;
  stridewise::order order = stridewise::order::ascending;
  nan_position nans = nan_position::last;
};

namespace detail {

void kth_value(queue& q, const any_const_view& keys, index_t k, const any_view& values,
               const any_view& indices, const kth_value_options& options);

}  // namespace detail

/// Writes the key that each lane's stable sort has at place `k`, counted from 0, and its position.
/// The shapes of `values` and `indices` omit the axis, or keep it as 1.
/// Throws `argument_error` if a lane has no such place.
template <class Keys, class Values, class Indices>
void kth_value(queue& q, Keys&& keys, index_t k, Values&& values, Indices&& indices,
               const kth_value_options& options = {}) {
  detail::kth_value(q, detail::key_input(keys), k, detail::key_output<Keys>(values),
                    detail::index_output(indices), options);
}

namespace result_of {

/// The shapes omit the axis.
values_and_indices kth_value(const array_spec& keys, index_t k,
                             const kth_value_options& options = {});

}  // namespace result_of
}  // namespace stridewise
