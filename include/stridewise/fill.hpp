#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/queue.hpp>

#include <memory>
#include <type_traits>

namespace stridewise {
namespace detail {

void fill(queue& q, const any_view& to, const void* value, element_format value_format);

/// The type of a value in braces, and of any value for elements that are not numbers.
template <class To>
struct fill_value {
  using type = int;
};
template <typed To>
struct fill_value<To> {
  using type = std::remove_const_t<element_of<To>>;
};

}  // namespace detail

/// Sets every element of `to` to `value`, which has been read on return. A number is converted to
/// the elements' type; only rounding to a real type may change it, or `argument_error` is thrown.
template <class To, class Value = typename detail::fill_value<To>::type>
void fill(queue& q, To&& to, const Value& value) {
  using element = typename detail::fill_value<To>::type;
  if constexpr (!detail::typed<To> || dtype_of_v<element> != dtype::opaque) {
    static_assert(!detail::typed<To> || dtype_of_v<Value> != dtype::opaque,
                  "numbers are filled with a number of a type that has a dtype");
    detail::fill(q, detail::output(to), std::addressof(value), detail::format_of<Value>());
  } else {
    static_assert(std::is_convertible_v<const Value&, element>,
                  "the value must convert to the type of the elements");
    const element converted = value;
    detail::fill(q, detail::output(to), std::addressof(converted), detail::format_of<element>());
  }
}

}  // namespace stridewise
