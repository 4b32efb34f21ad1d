#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/queue.hpp>

#include <optional>

// The size of these results depends on the data. An output's extent is its capacity, and `count`,
// a single 32- or 64-bit integer on the device, receives the true size. Entries past the count keep
// their values. If the count exceeds the capacity, only the first entries are written.

namespace stridewise {

struct compress_options {
  /// A negative axis counts from the end. With none, the input is read in row-major order.
  std::optional<int> axis{};
};

namespace detail {

void compress(queue& q, const any_const_view& condition, const any_const_view& from,
              const any_view& to, const any_view& count, const compress_options& options);
void flatnonzero(queue& q, const any_const_view& from, const any_view& indices,
                 const any_view& count);

}  // namespace detail

/// Writes, in order, the slices of `from` along the axis at which `condition` is not zero.
/// `condition` has rank 1 and is no longer than the axis; with no axis it may also have the shape
/// of `from`.
template <class Condition, class From, class To, class Count>
void compress(queue& q, Condition&& condition, From&& from, To&& to, Count&& count,
              const compress_options& options = {}) {
  detail::compress(q, detail::key_input(condition), from, detail::copied_output<From>(to),
                   detail::index_output(count), options);
}

/// Writes, in order, the row-major positions of the elements that are not zero. A NaN is not.
template <class From, class Indices, class Count>
void flatnonzero(queue& q, From&& from, Indices&& indices, Count&& count) {
  detail::flatnonzero(q, detail::key_input(from), detail::index_output(indices),
                      detail::index_output(count));
}

namespace result_of {

/// `capacity` may be a symbol.
array_spec compress(const array_spec& from, index_t capacity, const compress_options& options = {});

}  // namespace result_of
}  // namespace stridewise
