#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/op.hpp>
#include <stridewise/queue.hpp>

#include <optional>

namespace stridewise {

struct scan_options {
  /// A negative axis counts from the end. By default it is the last, or with segments the first.
  std::optional<int> axis{};
  /// Leaves each element out of its own result. A lane then starts with 0 for a sum, 1 for a
  /// product, and the output type's greatest value for `min` or its least for `max`.
  bool exclusive = false;
  /// Integer offsets along the axis, at each of which the scan starts afresh. An offset that
  /// decreases or passes the end is an `index_error`, and then nothing is written.
  std::optional<any_const_view> segments{};
};

namespace detail {

void scan(queue& q, const any_const_view& from, const any_view& to, op operation,
          const scan_options& options);

}  // namespace detail

/// Writes the running result along each lane of `from` to `to`, which has its shape and may be the
/// same memory. Types are as for `reduce`.
template <class From, class To>
void scan(queue& q, From&& from, To&& to, op operation, const scan_options& options = {}) {
  detail::scan(q, from, detail::result_output<From>(to), operation, options);
}

namespace result_of {

/// The type is as for `reduce`.
array_spec scan(const array_spec& from, op operation);

}  // namespace result_of
}  // namespace stridewise
