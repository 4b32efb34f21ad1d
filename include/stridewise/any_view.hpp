#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/integers.hpp>
#include <stridewise/detail/layout.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/view.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace stridewise {

/// A `dtype` with its size in bytes, which only `dtype::opaque` leaves open.
class element_format {
 public:
  constexpr element_format(stridewise::dtype type) : element_format(type, size_of(type)) {}

  constexpr element_format(stridewise::dtype type, index_t size) : type_(type), size_(size) {
    detail::require(size > 0, "element_format: an opaque element needs a size above 0");
    detail::require(type == dtype::opaque || size == size_of(type),
                    "element_format: ", name_of(type), " has ", size_of(type), " bytes, not ",
                    size);
  }

  constexpr stridewise::dtype dtype() const { return type_; }
  constexpr index_t size() const { return size_; }
  friend bool operator==(element_format, element_format) = default;

 private:
  stridewise::dtype type_;
  index_t size_;
};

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
using element_of = decltype(detail::view_of(std::declval<Source&>()))::element_type;

template <class T>
constexpr element_format format_of() {
  static_assert(dtype_of_v<T> != dtype::opaque || bitwise_copyable<T>,
                "elements are moved as bytes, so their type must be trivially copyable");
  static_assert(dtype_of_v<T> == dtype::opaque || size_of(dtype_of_v<T>) == sizeof(T),
                "this specialisation of dtype_of names a dtype of another size");
  return {dtype_of_v<T>, sizeof(T)};
}

using any_layout = layout<dynamic_rank>;

}  // namespace detail

/// A `view` whose element type and rank are known at run time. `Void` is `void` or `const void`.
template <class Void>
class basic_any_view {
 public:
  /// Row-major, with no gaps.
  basic_any_view(Void* first, element_format format, const detail::integers& extents)
      : basic_any_view(detail::any_layout::dense(detail::address_of(first), format.size(),
                                                 extents.size(), extents.data()),
                       format) {}

  basic_any_view(Void* first, element_format format, const detail::integers& extents,
                 const detail::integers& byte_strides)
      : format_(format) {
    detail::require(byte_strides.size() == extents.size(), "any_view: ", byte_strides.size(),
                    " strides were given for ", extents.size(), " extents");
    layout_ = detail::any_layout::strided(detail::address_of(first), extents.size(), extents.data(),
                                          byte_strides.data());
  }

  /// From a `view` or an mdspan, or from an `array` or a contiguous range that is not a temporary.
  template <detail::viewable Source, class T = detail::element_of<Source>>
    requires(std::is_const_v<Void> || !std::is_const_v<T>)
  basic_any_view(Source&& source)
      : basic_any_view(
            layout_of(detail::view_of(source)).template with_rank<detail::dynamic_rank>(),
            detail::format_of<T>()) {}

  template <detail::same_or_more_const<Void> Mutable>
  basic_any_view(const basic_any_view<Mutable>& other)
      : basic_any_view(layout_of(other), other.format()) {}

  basic_any_view(const detail::any_layout& layout, element_format format)
      : layout_(layout), format_(format) {}

  element_format format() const { return format_; }
  stridewise::dtype dtype() const { return format_.dtype(); }
  index_t element_size() const { return format_.size(); }
  int rank() const { return layout_.rank; }
  index_t extent(index_t axis) const { return layout_.extents[layout_.resolve("extent", axis)]; }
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
    return {layout_.broadcast<detail::dynamic_rank>(extents.size(), extents.data()), format_};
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

  friend const detail::any_layout& layout_of(const basic_any_view& self) { return self.layout_; }

 private:
  const basic_any_view& matrix(const char* call) const {
    detail::require(rank() == 2, call, ": the rank is ", rank(), " but must be 2");
    return *this;
  }

  basic_any_view complex_part(const char* call, index_t part) const {
    detail::require<type_error>(detail::kind_of(dtype()) == detail::number_kind::complex, call,
                                ": the type is ", name_of(dtype()), " but must be complex");
    const index_t half = element_size() / 2;
    return field(part * half, detail::find_dtype(detail::number_kind::real, half));
  }

  detail::any_layout layout_;
  element_format format_;
};

using any_view = basic_any_view<void>;
using any_const_view = basic_any_view<const void>;

namespace detail {

/// A view, an `array` or a range: something whose element type the compiler knows.
template <class Source>
concept typed = requires { typename element_of<Source>; };

/// Erases the type of an argument that an algorithm writes.
template <class Source>
any_view output(Source& source) {
  static_assert(std::convertible_to<Source&, any_view>,
                "an output must be a view, array or contiguous range whose elements are not const");
  return source;
}

/// The same, for an output that receives the elements of a `From` unchanged.
template <class From, class To>
any_view copied_output(To& to) {
  if constexpr (typed<From> && typed<To>) {
    static_assert(format_of<element_of<From>>() == format_of<element_of<To>>(),
                  "a copy never converts: both sides need the same element type");
  }
  return output(to);
}

}  // namespace detail
}  // namespace stridewise
