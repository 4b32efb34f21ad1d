#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/layout.hpp>
#include <stridewise/detail/products.hpp>
#include <stridewise/detail/standard.hpp>

// The types of other libraries that a view can be made from.

namespace stridewise::detail {

/// `thrust::device_vector`, or a container like it, whose `data()` wraps a raw pointer.
template <class Vector>
concept device_vector_like = requires(Vector& vector) {
  requires std::is_pointer_v<decltype(vector.data().get())>;
  vector.size();
};

/// A contiguous range whose elements outlive the expression that names it.
template <class Range>
concept lasting_range = (device_vector_like<Range> && std::is_lvalue_reference_v<Range>) ||
                        (std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                         std::ranges::borrowed_range<Range>);

template <class Range>
constexpr auto* first_element(Range& range) {
  if constexpr (device_vector_like<Range>) {
    return range.data().get();
  } else {
    return std::ranges::data(range);
  }
}

template <lasting_range Range>
using range_element =
    std::remove_pointer_t<decltype(detail::first_element(std::declval<Range&>()))>;

template <class Mdspan>
using mdspan_handle = std::remove_cvref_t<decltype(std::declval<const Mdspan&>().data_handle())>;

template <class Mdspan>
using mdspan_element = std::remove_pointer_t<mdspan_handle<Mdspan>>;

/// `std::mdspan`, `cuda::std::mdspan` or a type like them, over a raw pointer.
template <class Mdspan>
concept mdspan_like = std::is_pointer_v<mdspan_handle<Mdspan>> && requires(const Mdspan& span) {
  Mdspan::rank();
  span.extent(0);
  span.stride(0);
};

template <mdspan_like Mdspan>
STRIDEWISE_HOST_DEVICE constexpr auto mdspan_layout(const Mdspan& span) {
  using element = mdspan_element<Mdspan>;
  constexpr int rank = Mdspan::rank();
  if constexpr (requires { typename Mdspan::reference; }) {
    static_assert(std::same_as<typename Mdspan::reference, element&>,
                  "a view cannot keep the meaning of this mdspan's accessor");
  }
  [[maybe_unused]] const auto in_bytes = [](index_t count) {
    return checked_product(count, sizeof(element), "view: the mdspan's step of ", count,
                           " elements of ", sizeof(element), " bytes");
  };
  auto result = layout<rank>::blank(address_of(span.data_handle()), rank);
  if constexpr (rank > 0) {
    for (int axis = 0; axis < rank; ++axis) {
      result.extents[axis] = static_cast<index_t>(span.extent(axis));
      result.strides[axis] = in_bytes(static_cast<index_t>(span.stride(axis)));
    }
  }
  result.require_fits(sizeof(element));
  // A padded or sliced layout need not start at its handle.
  if constexpr (requires { span.mapping(); }) {
    if (result.size() == 0) return result;
    const auto first = [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
      return static_cast<index_t>(span.mapping()((0 * Axes)...));
    }(std::make_integer_sequence<int, rank>{});
    result.origin.offset = in_bytes(first);
  }
  return result;
}

}  // namespace stridewise::detail
