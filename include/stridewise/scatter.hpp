#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/op.hpp>
#include <stridewise/queue.hpp>
#include <stridewise/take_along_axis.hpp>

#include <optional>

// These change `to` in place. Negative indices count from the end. An index out of range is an
// `index_error`, and then nothing is written.

namespace stridewise {
namespace detail {

void scatter(queue& q, const any_const_view& from, const any_const_view& indices,
             const any_view& to, std::optional<op> operation);
void put_along_axis(queue& q, const any_const_view& from, const any_const_view& indices,
                    const any_view& to, const take_options& options);

}  // namespace detail

/// `to[indices[i]] = from[i]`, along axis 0 of `to`. `from` is broadcast to the shape of `indices`
/// followed by the other axes of `to`. Where an index repeats, the last in row-major order wins.
template <class From, class Indices, class To>
void scatter(queue& q, From&& from, Indices&& indices, To&& to) {
  detail::scatter(q, from, detail::index_input(indices), detail::copied_output<From>(to), {});
}

/// The same, but combines every value with what `to` holds. Types are as for `reduce`, and the bits
/// are the same on every run.
template <class From, class Indices, class To>
void scatter(queue& q, From&& from, Indices&& indices, To&& to, op operation) {
  detail::scatter(q, from, detail::index_input(indices), detail::result_output<From>(to),
                  operation);
}

/// The reverse of `take_along_axis`. On the other axes `indices` is broadcast to `to`, and then
/// `from` to that shape. Where an index repeats in a lane, the last wins.
template <class From, class Indices, class To>
void put_along_axis(queue& q, From&& from, Indices&& indices, To&& to,
                    const take_options& options = {}) {
  detail::put_along_axis(q, from, detail::index_input(indices), detail::copied_output<From>(to),
                         options);
}

}  // namespace stridewise
