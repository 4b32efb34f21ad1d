#pragma once

#include "core/layout/lanes.hpp"

#include <stridewise/any_view.hpp>

#include <span>

namespace stridewise::detail {

/// `to[i] = from[i]`. Neighbours that lie together on both sides have become one element.
struct copy_job {
  lanes shape;
  words element;  ///< Words of up to 16 bytes.
  operand from;
  operand to;
};

/// The views have one shape and one element size, are not empty, and do not overlap.
copy_job make_copy_job(const any_const_view& from, const any_view& to);

/// Fills in the shape and element of a job like a copy, from the views of `to`, `from` and any
/// indices. Multiples of `picked_stride` are added to addresses in `from`.
void lay_out(copy_job& job, std::span<const binding> views, index_t element_size,
             index_t picked_stride = 0);

/// The widest words that all elements of a job are made of. `more_bits` may be set in addresses
/// too.
words words_of_elements(const copy_job& job, index_t element_size, index_t more_bits = 0);

}  // namespace stridewise::detail
