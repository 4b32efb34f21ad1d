#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/dtype.hpp>

#include <cstdint>

namespace stridewise {

/// How `reduce` and `scan` combine elements. Integers wrap, 16-bit floats accumulate in `float`,
/// and `min` and `max` propagate NaN. Complex numbers have no `min` or `max`.
enum class op : std::uint8_t { sum, product, min, max };

namespace detail {

/// Whether `reduce` and `scan` can write the results for elements of type `from` as `to`.
constexpr bool holds_results(dtype to, dtype from) {
  switch (kind_of(from)) {
    case number_kind::none: return false;
    case number_kind::boolean:
    case number_kind::unsigned_:
      return to == from || to == dtype::uint64 || (to == dtype::int64 && size_of(from) < 8);
    case number_kind::signed_: return to == from || to == dtype::int64;
    case number_kind::real: return to == from || (to == dtype::float32 && size_of(from) == 2);
    default: return to == from;
  }
}

template <class From, class To>
any_view result_output(To& to) {
  if constexpr (typed<From> && typed<To>) {
    static_assert(holds_results(dtype_of_v<element_of<To>>, dtype_of_v<element_of<From>>),
                  "the input must be numbers, and the output must have the input's type, a 64-bit "
                  "integer type that holds every input, or float for 16-bit floats");
  }
  return output(to);
}

}  // namespace detail
}  // namespace stridewise
