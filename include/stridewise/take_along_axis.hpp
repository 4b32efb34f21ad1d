#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/queue.hpp>

namespace stridewise {

struct take_options {
  /// A negative axis counts from the end.
  int axis = -1;
};

namespace detail {

void take_along_axis(queue& q, const any_const_view& from, const any_const_view& indices,
                     const any_view& to, const take_options& options);

}  // namespace detail

/// Writes to `to` the elements of each lane of `from` that `indices` names, as NumPy does: negative
/// indices count from the end, and on the other axes `from` and `indices` broadcast together.
/// An index out of range is an `index_error`, after which `to` is unspecified.
template <class From, class Indices, class To>
void take_along_axis(queue& q, From&& from, Indices&& indices, To&& to,
                     const take_options& options = {}) {
  detail::take_along_axis(q, from, detail::index_input(indices), detail::copied_output<From>(to),
                          options);
}

namespace result_of {

array_spec take_along_axis(const array_spec& from, const array_spec& indices,
                           const take_options& options = {});

}  // namespace result_of
}  // namespace stridewise
