#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/queue.hpp>

namespace stridewise {
namespace detail {

void copy(queue& q, const any_const_view& from, const any_view& to);

}  // namespace detail

/// Copies each element of `from` to the same indices of `to`, within or between host and device.
/// If they overlap, `from` is read first. Pageable host memory is finished with on return.
/// Throws `argument_error` if the shapes or element types differ, or a waiting `index_error`.
template <class From, class To>
void copy(queue& q, From&& from, To&& to) {
  detail::copy(q, from, detail::copied_output<From>(to));
}

}  // namespace stridewise
