#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/axis_list.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/op.hpp>
#include <stridewise/queue.hpp>

#include <optional>

namespace stridewise {

struct reduce_options {
  /// One axis or several. With none, all elements give one result.
  axis_list axis{};
  /// n + 1 integer offsets, between which lie n segments of each lane. Each segment gives a result,
  /// so `to` has the extent n along the axis, which by default is 0. An empty segment gives what an
  /// exclusive scan starts with. An offset that decreases or passes the end is an `index_error`,
  /// after which `to` is unspecified.
  std::optional<any_const_view> segments{};
};

namespace detail {

void reduce(queue& q, const any_const_view& from, const any_view& to, op operation,
            const reduce_options& options);

}  // namespace detail

/// Combines each lane of `from` along the axes into one element of `to`, whose shape omits those
/// axes or keeps them as 1. `to` has the type of `from`, or a 64-bit one for integers and `bool`,
/// or `float` for 16-bit floats, or `double` for `float`.
/// An empty sum is 0 and an empty product 1; an empty `min` or `max` throws `argument_error`.
template <class From, class To>
void reduce(queue& q, From&& from, To&& to, op operation, const reduce_options& options = {}) {
  detail::reduce(q, from, detail::result_output<From>(to), operation, options);
}

namespace result_of {

/// The type is the input's for `min` and `max`. Otherwise it is a 64-bit one with the input's sign
/// for integers and `bool`, and `float` for 16-bit floats.
array_spec reduce(const array_spec& from, op operation, const reduce_options& options = {},
                  bool keeps_axes = false);

}  // namespace result_of
}  // namespace stridewise
