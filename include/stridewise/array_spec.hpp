#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/detail/integers.hpp>
#include <stridewise/detail/layout.hpp>
#include <stridewise/element_format.hpp>

#include <algorithm>
#include <vector>

// Each algorithm has one function in `result_of`, which gives the shapes and the usual types of its
// results from those of its inputs. It needs no device. It throws where the inputs give no shape,
// as with a bad axis, and leaves every other check to the call.

namespace stridewise {

/// The shape and the element format of an array that need not exist.
///
/// For a compiler's shape inference, an extent below 0 is a symbol: it stands for one that is not
/// yet known. `result_of` passes it on to the results, and takes it to pass every check.
class array_spec {
 public:
  array_spec(element_format format, const detail::integers& extents)
      : layout_(detail::any_layout::blank({}, extents.size())), format_(format) {
    std::copy_n(extents.data(), extents.size(), layout_.extents);
  }

  template <class Void>
  array_spec(const basic_any_view<Void>& view)
      : array_spec(detail::layout_of(view), view.format()) {}

  /// From a `view`, an mdspan, an `array` or a contiguous range.
  template <detail::viewable Source>
  array_spec(Source&& source) : array_spec(any_const_view{source}) {}

  /// For the library's own use.
  array_spec(const detail::any_layout& layout, element_format format)
      : layout_(layout), format_(format) {}

  element_format format() const { return format_; }
  stridewise::dtype dtype() const { return format_.dtype(); }
  int rank() const { return layout_.rank; }
  index_t extent(index_t axis) const { return layout_.extents[layout_.resolve("extent", axis)]; }
  std::vector<index_t> extents() const { return {layout_.extents, layout_.extents + rank()}; }

 private:
  friend detail::layout_reader;

  detail::any_layout layout_;  ///< Only its extents mean anything.
  element_format format_;
};

/// The results of a call that gives keys and their positions. Positions are usually `int64`.
struct values_and_indices {
  array_spec values;
  array_spec indices;
};

}  // namespace stridewise
