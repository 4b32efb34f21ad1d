#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/queue.hpp>

#include <optional>

namespace stridewise {

struct take_slices_options {
  /// A negative axis counts from the end. With none, the input is read in row-major order.
  std::optional<int> axis{};
};

namespace detail {

void take(queue& q, const any_const_view& from, const any_const_view& indices, const any_view& to,
          const take_slices_options& options);

}  // namespace detail

/// Writes the slices of `from` along the axis that `indices` names. In the shape of `to`, the axes
/// of `indices` stand in place of that axis. Negative indices count from the end. An index out of
/// range is an `index_error`, after which `to` is unspecified.
template <class From, class Indices, class To>
void take(queue& q, From&& from, Indices&& indices, To&& to,
          const take_slices_options& options = {}) {
  detail::take(q, from, detail::index_input(indices), detail::copied_output<From>(to), options);
}

namespace result_of {

array_spec take(const array_spec& from, const array_spec& indices,
                const take_slices_options& options = {});

}  // namespace result_of
}  // namespace stridewise
