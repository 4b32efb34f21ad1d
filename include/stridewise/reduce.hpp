#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/op.hpp>
#include <stridewise/queue.hpp>

#include <optional>

namespace stridewise {

struct reduce_options {
  /// A negative axis counts from the end. With none, all elements give one result.
  std::optional<int> axis{};
};

namespace detail {

void reduce(queue& q, const any_const_view& from, const any_view& to, op operation,
            const reduce_options& options);

}  // namespace detail

/// Combines each lane of `from` along the axis into one element of `to`, whose shape omits that
/// axis or keeps it as 1. `to` has the type of `from`, or a 64-bit one for integers and `bool`, or
/// `float` for 16-bit floats.
/// An empty sum is 0 and an empty product 1; an empty `min` or `max` throws `argument_error`.
template <class From, class To>
void reduce(queue& q, From&& from, To&& to, op operation, const reduce_options& options = {}) {
  detail::reduce(q, from, detail::result_output<From>(to), operation, options);
}

namespace result_of {

/// The shape omits the axis. The type is the input's for `min` and `max`, and otherwise the widest
/// that `reduce` writes, with the input's sign.
array_spec reduce(const array_spec& from, op operation, const reduce_options& options = {});

}  // namespace result_of
}  // namespace stridewise
