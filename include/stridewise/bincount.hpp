#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/queue.hpp>

// The views have rank 1, and the output's length is the number of bins. An index that is negative
// or not below that number is an `index_error`, after which the output is unspecified.

namespace stridewise {
namespace detail {

void bincount(queue& q, const any_const_view& indices, const any_view& counts);
void bincount(queue& q, const any_const_view& indices, const any_const_view& weights,
              const any_view& sums);

}  // namespace detail

/// Writes how often each index occurs, as 32- or 64-bit integers. An index may be a `bool`.
template <class Indices, class Counts>
void bincount(queue& q, Indices&& indices, Counts&& counts) {
  detail::bincount(q, detail::key_input(indices), detail::index_output(counts));
}

/// Writes the sum of the weights of each index. `sums` has a type that `reduce` could write, or
/// for any real weights, `double`. The bits are the same on every run.
template <class Indices, class Weights, class Sums>
void bincount(queue& q, Indices&& indices, Weights&& weights, Sums&& sums) {
  detail::bincount(q, detail::key_input(indices), weights, detail::output(sums));
}

}  // namespace stridewise
