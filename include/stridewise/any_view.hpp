#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/integers.hpp>
#include <stridewise/detail/layout.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/element_format.hpp>
#include <stridewise/view.hpp>

#include <concepts>
#include <type_traits>
#include <utility>
#include <vector>

namespace stridewise {

namespace detail {

/// The typed view of a view, an `array`, an mdspan or a contiguous range.
template <class T, int Rank>
view<T, Rank> view_of(view<T, Rank> source) {
  return source;
}
template <class Owner>
auto view_of(Owner& source) -> decltype(view_of(source.view())) {
  return source.view();
}
template <class Source>
  requires lasting_range<Source> || mdspan_like<std::remove_cvref_t<Source>>
auto view_of(Source&& source) {
  return view{source};
}

template <class Source>
concept viewable = requires(Source&& source) { detail::view_of(std::forward<Source>(source)); };

template <class Source>
using element_of = typename decltype(detail::view_of(std::declval<Source&>()))::element_type;

}  // namespace detail

/// A `view` whose element type and rank are known at run time. `Void` is `void` or `const void`.
/// Members with no comment are as in `view`. Extents, strides and axes are a braced list or a
/// range.
template <class Void>
class basic_any_view {
 public:
  /// Row-major, with no gaps.
  basic_any_view(Void* first, element_format format, const detail::integers& extents)
      : basic_any_view(detail::any_layout::dense(detail::address_of(first), format.size(),
                                                 extents.size(), extents.data()),
                       format) {}

  /// Throws `argument_error` unless there is one stride for each extent.
  basic_any_view(Void* first, element_format format, const detail::integers& extents,
                 const detail::integers& byte_strides)
      : format_(format) {
    detail::require(byte_strides.size() == extents.size(), "any_view: ", byte_strides.size(),
                    " strides were given for ", extents.size(), " extents");
    layout_ = detail::any_layout::strided(detail::address_of(first), format.size(), extents.size(),
                                          extents.data(), byte_strides.data());
  }

  /// From a `view` or an mdspan, or from an `array` or a contiguous range that is not a temporary.
  template <detail::viewable Source, class T = detail::element_of<Source>>
    requires(std::is_const_v<Void> || !std::is_const_v<T>)
  basic_any_view(Source&& source)
      : basic_any_view(
            detail::layout_of(detail::view_of(source)).template with_rank<detail::dynamic_rank>(),
            detail::format_of<T>()) {}

  template <detail::same_or_more_const<Void> Mutable>
  basic_any_view(const basic_any_view<Mutable>& other)
      : basic_any_view(detail::layout_of(other), other.format()) {}

  /// For the library's own use.
  basic_any_view(const detail::any_layout& layout, element_format format)
      : layout_(layout), format_(format) {}

  /// The type of the elements, and their size in bytes.
  element_format format() const { return format_; }
  stridewise::dtype dtype() const { return format_.dtype(); }
  index_t element_size() const { return format_.size(); }

  int rank() const { return layout_.rank; }
  index_t extent(index_t axis) const { return layout_.extents[layout_.resolve("extent", axis)]; }
  std::vector<index_t> extents() const { return {layout_.extents, layout_.extents + rank()}; }
  index_t byte_stride(index_t axis) const {
    return layout_.strides[layout_.resolve("byte_stride", axis)];
  }
  index_t size() const { return layout_.size(); }
  bool empty() const { return size() == 0; }
  memory_kind memory() const { return layout_.origin.kind; }
  Void* data() const { return layout_.origin.checked_pointer(); }

  basic_any_view at(index_t axis, index_t index) const {
    return {layout_.at(axis, index), format_};
  }
  basic_any_view row(index_t index) const { return matrix("row").at(0, index); }
  basic_any_view column(index_t index) const { return matrix("column").at(1, index); }
  basic_any_view slice(index_t axis, index_t begin, index_t end, index_t step = 1) const {
    return {layout_.slice(axis, begin, end, step), format_};
  }
  basic_any_view reversed(index_t axis) const { return {layout_.reversed(axis), format_}; }
  basic_any_view transposed() const { return {layout_.transposed(), format_}; }
  basic_any_view permuted(const detail::integers& axes) const {
    return {layout_.permuted(axes.size(), axes.data()), format_};
  }
  basic_any_view broadcast(const detail::integers& extents) const {
    return {layout_.broadcast<detail::dynamic_rank>(element_size(), extents.size(), extents.data()),
            format_};
  }
  basic_any_view reshaped(const detail::integers& extents) const {
    return {detail::reshaped<detail::dynamic_rank>(layout_, element_size(), extents.size(),
                                                   extents.data()),
            format_};
  }

  basic_any_view real() const { return complex_part("real", 0); }
  basic_any_view imag() const { return complex_part("imag", 1); }

  /// The typed view. Throws `argument_error` unless `T` and `Rank` are this one's type and rank.
  template <class T, int Rank = 1>
  view<detail::const_like<Void, T>, Rank> typed() const {
    detail::require<type_error>(detail::format_of<T>() == format_, "typed: the elements are ",
                                name_of(dtype()), " of ", element_size(), " bytes, not ",
                                name_of(dtype_of_v<T>), " of ", sizeof(T));
    return view<detail::const_like<Void, T>, Rank>{layout_.with_rank<Rank>()};
  }

  /// The same bytes as `U`s, whatever their type, as in `view::as`. `Rank` must be this one's.
  template <class U, int Rank = 1>
  view<detail::const_like<Void, U>, Rank> as() const {
    return view<detail::const_like<Void, U>, Rank>{
        detail::retyped(layout_.with_rank<Rank>(), element_size(), sizeof(U), alignof(U))};
  }

  /// Likewise as elements of `format`, at any alignment.
  basic_any_view as(element_format format) const {
    return {detail::retyped(layout_, element_size(), format.size(), 1), format};
  }

  /// The member of every element that starts `byte_offset` into it.
  basic_any_view field(index_t byte_offset, element_format member) const {
    detail::require(0 <= byte_offset && byte_offset <= element_size() - member.size(),
                    "field: ", member.size(), " bytes at offset ", byte_offset,
                    " lie outside an element of ", element_size());
    return {layout_.shifted(byte_offset), member};
  }

 private:
  friend detail::layout_reader;

  const basic_any_view& matrix(const char* call) const {
    detail::require(rank() == 2, call, ": the rank is ", rank(), " but must be 2");
    return *this;
  }

  basic_any_view complex_part(const char* call, index_t part) const {
    detail::require<type_error>(detail::is_complex(dtype()), call, ": the type is ",
                                name_of(dtype()), " but must be complex");
    return field(part * element_size() / 2, detail::part_of(dtype()));
  }

  detail::any_layout layout_;
  element_format format_;
};

using any_view = basic_any_view<void>;
using any_const_view = basic_any_view<const void>;

}  // namespace stridewise
