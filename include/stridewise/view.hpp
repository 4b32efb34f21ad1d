#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/integer.hpp>
#include <stridewise/detail/layout.hpp>
#include <stridewise/detail/memory_access.hpp>
#include <stridewise/detail/reshape.hpp>
#include <stridewise/detail/standard.hpp>
#include <stridewise/detail/view_sources.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/memory_kind.hpp>
#include <stridewise/pointer/strided_ptr.hpp>

namespace stridewise {

/// The distance in bytes between neighbours along each axis.
template <int Rank>
struct byte_strides {
  template <std::integral... Integers>
    requires(sizeof...(Integers) == Rank)
  STRIDEWISE_HOST_DEVICE constexpr explicit byte_strides(Integers... strides)
      : values{static_cast<index_t>(strides)...} {}

  index_t values[Rank == 0 ? 1 : Rank];
};

template <std::integral... Integers>
byte_strides(Integers...) -> byte_strides<sizeof...(Integers)>;

namespace detail {

/// What a `T` is an array of: `E[N]`, `std::array<E, N>` or a type like it.
template <class T>
using component = std::remove_cvref_t<decltype(std::declval<T&>()[0])>;

template <class T>
concept array_like =
    std::is_bounded_array_v<T> || sizeof(T) == std::tuple_size<T>::value * sizeof(component<T>);

}  // namespace detail

/// Describes memory that it does not own: an address, and an extent and a byte stride for each
/// axis. Strides may be negative, zero, or no multiple of `sizeof(T)`. It is trivially copyable,
/// so a kernel takes it as it is. A bad axis or range throws `argument_error`, or traps on a GPU.
/// So does a shape whose bytes, or whose span from the lowest byte to the highest, exceed 63 bits;
/// on a GPU only a debug build checks that.
template <class T, int Rank = 1>
class view {
  static_assert(0 <= Rank && Rank <= max_rank, "a view has 0 to 32 axes");
  using layout_type = detail::layout<Rank>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  /// Null, with extents of 0.
  STRIDEWISE_HOST_DEVICE constexpr view() : layout_() {}

  /// `size` neighbours.
  template <std::integral Integer>
    requires(Rank == 1)
  STRIDEWISE_HOST_DEVICE constexpr view(T* first, Integer size) : view(first, {size}) {}

  /// Row-major, with no gaps.
  template <std::size_t Count>
    requires(Count == Rank)
  STRIDEWISE_HOST_DEVICE constexpr view(T* first, const detail::integer (&extents)[Count])
      : layout_(layout_type::dense(detail::address_of(first), sizeof(T), Rank, extents)) {}

  /// The same, for the `extents()` of another view or an array.
  template <std::integral Integer>
  STRIDEWISE_HOST_DEVICE constexpr view(T* first,
                                        const std::array<Integer, std::size_t{Rank}>& extents)
      : layout_(layout_type::dense(detail::address_of(first), sizeof(T), Rank, extents.data())) {}

  /// To see only the bases of derived elements, give their strides.
  template <detail::sliced_by<T> Derived, class Extents>
  view(Derived* first, const Extents& extents) = delete;
  template <detail::sliced_by<T> Derived, std::size_t Count>
  view(Derived* first, const detail::integer (&extents)[Count]) = delete;

  /// `first` is the element whose indices are all 0.
  template <std::size_t Count>
    requires(Count == Rank)
  STRIDEWISE_HOST_DEVICE constexpr view(T* first, const detail::integer (&extents)[Count],
                                        const byte_strides<Rank>& strides)
      : layout_(layout_type::strided(detail::address_of(first), sizeof(T), Rank, extents,
                                     strides.values)) {}

  /// From a contiguous range or a `thrust::device_vector` that is not a temporary container.
  template <detail::lasting_range Range>
    requires(Rank == 1 && detail::same_or_more_const<detail::range_element<Range>, T>)
  constexpr view(Range&& range) : view(detail::first_element(range), std::ranges::size(range)) {}

  /// From a `std::mdspan`, a `cuda::std::mdspan` or a type like them, over a raw pointer.
  template <detail::mdspan_like Mdspan>
    requires(Mdspan::rank() == Rank &&
             detail::same_or_more_const<detail::mdspan_element<Mdspan>, T>)
  STRIDEWISE_HOST_DEVICE constexpr view(const Mdspan& span)
      : layout_(detail::mdspan_layout(span)) {}

  template <detail::same_or_more_const<T> Mutable>
  STRIDEWISE_HOST_DEVICE constexpr view(const view<Mutable, Rank>& other)
      : layout_(detail::layout_of(other)) {}

  /// For the library's own use.
  STRIDEWISE_HOST_DEVICE constexpr explicit view(const layout_type& layout) : layout_(layout) {}

  STRIDEWISE_HOST_DEVICE static constexpr int rank() { return Rank; }
  /// Wherever an axis is named, a negative one counts from the end.
  STRIDEWISE_HOST_DEVICE constexpr index_t extent(index_t axis) const {
    return layout_.extents[layout_.resolve("extent", axis)];
  }
  STRIDEWISE_HOST_DEVICE constexpr std::array<index_t, Rank> extents() const {
    std::array<index_t, Rank> result{};
    for (int axis = 0; axis < Rank; ++axis) result[axis] = layout_.extents[axis];
    return result;
  }
  STRIDEWISE_HOST_DEVICE constexpr index_t byte_stride(index_t axis) const {
    return layout_.strides[layout_.resolve("byte_stride", axis)];
  }
  /// The product of the extents.
  STRIDEWISE_HOST_DEVICE constexpr index_t size() const { return layout_.size(); }
  STRIDEWISE_HOST_DEVICE constexpr bool empty() const { return size() == 0; }
  STRIDEWISE_HOST_DEVICE constexpr memory_kind memory() const { return layout_.origin.kind; }

  /// The element whose indices are all 0. Like all access to elements, it throws `argument_error`
  /// for a view of an OpenCL buffer.
  STRIDEWISE_HOST_DEVICE T* data() const {
    return reinterpret_cast<T*>(layout_.origin.checked_pointer());
  }

  /// An element, which must have `T`'s alignment. A debug build checks that, and the indices.
  template <std::integral... Indices>
  STRIDEWISE_HOST_DEVICE T& operator()(Indices... indices) const {
    return *detail::debug_aligned("view", reinterpret_cast<T*>(locate(indices...)));
  }

  /// Reads an element at any alignment.
  template <std::integral... Indices>
  STRIDEWISE_HOST_DEVICE auto load(Indices... indices) const {
    return detail::load_bytes<value_type>(locate(indices...));
  }

  /// Writes an element at any alignment.
  template <std::integral... Indices>
  STRIDEWISE_HOST_DEVICE void store(const value_type& value, Indices... indices) const {
    static_assert(!std::is_const_v<T>, "a view of const elements is read-only");
    detail::store_bytes(locate(indices...), value);
  }

  /// A view of rank 1 is a random-access range of `strided_ptr`s.
  STRIDEWISE_HOST_DEVICE auto begin() const
    requires(Rank == 1)
  {
    return strided_ptr<T>{data(), bytes{byte_stride(0)}};
  }
  STRIDEWISE_HOST_DEVICE auto end() const
    requires(Rank == 1)
  {
    return begin() + extent(0);
  }
  STRIDEWISE_HOST_DEVICE T& operator[](index_t index) const
    requires(Rank == 1)
  {
    return (*this)(index);
  }

  /// Fixes `axis` at `index`, which leaves one axis fewer.
  STRIDEWISE_HOST_DEVICE constexpr auto at(index_t axis, index_t index) const
    requires(Rank > 0)
  {
    return view<T, Rank - 1>{layout_.at(axis, index)};
  }
  STRIDEWISE_HOST_DEVICE constexpr auto row(index_t index) const
    requires(Rank == 2)
  {
    return at(0, index);
  }
  STRIDEWISE_HOST_DEVICE constexpr auto column(index_t index) const
    requires(Rank == 2)
  {
    return at(1, index);
  }

  /// Every `step`th element of [`begin`, `end`) along `axis`.
  STRIDEWISE_HOST_DEVICE constexpr view slice(index_t axis, index_t begin, index_t end,
                                              index_t step = 1) const {
    return view{layout_.slice(axis, begin, end, step)};
  }
  /// That axis backwards.
  STRIDEWISE_HOST_DEVICE constexpr view reversed(index_t axis) const {
    return view{layout_.reversed(axis)};
  }
  /// The axes in reverse order.
  STRIDEWISE_HOST_DEVICE constexpr view transposed() const { return view{layout_.transposed()}; }

  /// Axis `i` of the result is axis `axes[i]` of this view.
  template <std::size_t Count>
    requires(Count == Rank)
  STRIDEWISE_HOST_DEVICE constexpr view permuted(const detail::integer (&axes)[Count]) const {
    return view{layout_.permuted(Rank, axes)};
  }

  /// Repeats elements along new leading axes and along axes of extent 1, as NumPy does.
  template <std::size_t Count>
  STRIDEWISE_HOST_DEVICE constexpr auto broadcast(const detail::integer (&extents)[Count]) const {
    return view<T, int{Count}>{layout_.template broadcast<int{Count}>(sizeof(T), Count, extents)};
  }

  /// The same elements in row-major order under other extents, of which one may be -1. It is
  /// refused where NumPy would copy.
  template <std::size_t Count>
  STRIDEWISE_HOST_DEVICE constexpr auto reshaped(const detail::integer (&extents)[Count]) const {
    return view<T, int{Count}>{detail::reshaped<int{Count}>(layout_, sizeof(T), Count, extents)};
  }

  /// One member of every element.
  template <class Member, class Record>
    requires std::derived_from<value_type, Record> || std::same_as<value_type, Record>
  STRIDEWISE_HOST_DEVICE auto field(Member Record::* member) const {
    // The view itself may be empty, unaligned or on another device, so a dummy is measured.
    const detail::uninitialised<value_type> probe;
    const auto own = static_cast<Member value_type::*>(member);
    return part<Member>(reinterpret_cast<const std::byte*>(&(probe.value.*own)) - &probe.first);
  }

  /// One part of every complex element.
  STRIDEWISE_HOST_DEVICE constexpr auto real() const { return complex_part(0); }
  STRIDEWISE_HOST_DEVICE constexpr auto imag() const { return complex_part(1); }

  /// For elements that are arrays of fixed size: their parts, along one more axis at the end.
  STRIDEWISE_HOST_DEVICE constexpr auto components() const
    requires detail::array_like<value_type>
  {
    using component = detail::component<value_type>;
    auto result = detail::layout<Rank + 1>::blank(layout_.origin, Rank + 1);
    for (int axis = 0; axis <= Rank; ++axis) {
      result.extents[axis] = axis < Rank ? extent(axis) : index_t{sizeof(T) / sizeof(component)};
      result.strides[axis] = axis < Rank ? byte_stride(axis) : index_t{sizeof(component)};
    }
    return view<detail::const_like<T, component>, Rank + 1>{result};
  }

  /// The same bytes as elements of type `U`, which stay const if these are. They must have `U`'s
  /// alignment. If `U` has another size, the last axis must have no gaps, and its extent changes.
  template <class U>
  STRIDEWISE_HOST_DEVICE view<detail::const_like<T, U>, Rank> as() const {
    static_assert(detail::bitwise_copyable<T> && detail::bitwise_copyable<U>,
                  "only a trivially copyable type can be seen as another");
    return view<detail::const_like<T, U>, Rank>{
        detail::retyped(layout_, sizeof(T), sizeof(U), alignof(U))};
  }

 private:
  friend detail::layout_reader;

  template <class... Indices>
  STRIDEWISE_HOST_DEVICE std::byte* locate(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "give one index for each axis");
    std::byte* element = layout_.origin.checked_pointer();
    [[maybe_unused]] int axis = 0;
    ((element += offset_along(axis++, static_cast<index_t>(indices))), ...);
    return element;
  }

  STRIDEWISE_HOST_DEVICE index_t offset_along(int axis, index_t index) const {
    if constexpr (detail::debug_checks) layout_.require_inside("view", axis, index);
    return index * layout_.strides[axis];
  }

  template <class Part>
  STRIDEWISE_HOST_DEVICE constexpr auto part(index_t offset) const {
    return view<detail::const_like<T, Part>, Rank>{layout_.shifted(offset)};
  }

  STRIDEWISE_HOST_DEVICE constexpr auto complex_part(index_t position) const {
    constexpr dtype type = dtype_of_v<T>;
    static_assert(type == dtype::complex64 || type == dtype::complex128,
                  "real() and imag() need complex elements");
    using number = std::conditional_t<type == dtype::complex64, float, double>;
    return part<number>(position * index_t{sizeof(number)});
  }

  layout_type layout_;
};

template <class T, std::integral Integer>
view(T*, Integer) -> view<T, 1>;

template <class T, std::size_t Count>
view(T*, const detail::integer (&)[Count]) -> view<T, int{Count}>;

template <class T, std::integral Integer, std::size_t Count>
view(T*, const std::array<Integer, Count>&) -> view<T, int{Count}>;

template <detail::lasting_range Range>
view(Range&&) -> view<detail::range_element<Range>, 1>;

template <detail::mdspan_like Mdspan>
view(const Mdspan&) -> view<detail::mdspan_element<Mdspan>, int{Mdspan::rank()}>;

}  // namespace stridewise

template <class T>
inline constexpr bool
    stridewise::detail::standard_ranges::enable_borrowed_range<stridewise::view<T, 1>> = true;
template <class T>
inline constexpr bool stridewise::detail::standard_ranges::enable_view<stridewise::view<T, 1>> =
    true;
