#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/queue.hpp>
#include <stridewise/sort_options.hpp>

#include <optional>

namespace stridewise {

struct argmax_options {
  /// A negative axis counts from the end. With none, all keys are one lane, in row-major order.
  std::optional<int> axis{};
};

namespace detail {

void first_in_order(queue& q, const any_const_view& keys, const any_view& indices, order direction,
                    const argmax_options& options);

}  // namespace detail

/// Writes the position of each lane's first greatest key, or of its first NaN if it has one.
/// The shape of `indices` omits the axis, or keeps it as 1.
/// Throws `argument_error` if a lane is empty.
template <class Keys, class Indices>
void argmax(queue& q, Keys&& keys, Indices&& indices, const argmax_options& options = {}) {
  detail::first_in_order(q, detail::key_input(keys), detail::index_output(indices),
                         order::descending, options);
}

/// The same for the least key.
template <class Keys, class Indices>
void argmin(queue& q, Keys&& keys, Indices&& indices, const argmax_options& options = {}) {
  detail::first_in_order(q, detail::key_input(keys), detail::index_output(indices),
                         order::ascending, options);
}

namespace result_of {

/// For `argmin` too. If `keeps_axes`, the axes that are searched stay, with an extent of 1.
array_spec argmax(const array_spec& keys, const argmax_options& options = {},
                  bool keeps_axes = false);

}  // namespace result_of
}  // namespace stridewise
