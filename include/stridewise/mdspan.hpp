#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/memory_access.hpp>
#include <stridewise/detail/products.hpp>
#include <stridewise/detail/require.hpp>
#include <stridewise/detail/standard.hpp>
#include <stridewise/view.hpp>

namespace stridewise {
namespace detail {

/// The view's axes with strides in elements, as mdspan wants them: above 0 even where no step is
/// ever taken, and each at least the whole length of any axis with a smaller one.
template <class T, int Rank>
STRIDEWISE_HOST_DEVICE constexpr layout<Rank> in_elements(const view<T, Rank>& source) {
  layout<Rank> axes = layout_of(source);
  if (source.empty()) axes = layout<Rank>::dense({}, sizeof(T), Rank, axes.extents);
  index_t longest = 1;
  for (int axis = 0; axis < Rank; ++axis) {
    if (axes.extents[axis] <= 1) continue;
    index_t& stride = axes.strides[axis];
    require(stride > 0 && stride % index_t{sizeof(T)} == 0, "to_mdspan: axis ", axis,
            " has byte stride ", stride, ", but mdspan needs a positive multiple of ", sizeof(T));
    stride /= index_t{sizeof(T)};
    const index_t length =
        checked_product(stride, axes.extents[axis], "to_mdspan: the length of axis ", axis);
    for (int other = 0; other < axis; ++other) {
      require(axes.extents[other] <= 1 || axes.strides[other] >= length ||
                  stride >= axes.strides[other] * axes.extents[other],
              "to_mdspan: mdspan needs the stride of one of axes ", other, " and ", axis,
              " to be at least the other's times its extent");
    }
    if (length > longest) longest = length;
  }
  for (int axis = 0; axis < Rank; ++axis) {
    if (axes.extents[axis] <= 1) axes.strides[axis] = longest;
  }
  return axes;
}

template <class Mdspan, class T, int Rank, int... Axes>
STRIDEWISE_HOST_DEVICE constexpr auto mapping_of(const view<T, Rank>& source,
                                                 std::integer_sequence<int, Axes...> /*axes*/) {
  using mapping = typename Mdspan::mapping_type;
  using index = typename Mdspan::index_type;
  const auto narrow = [](index_t n) {
    require(static_cast<index_t>(static_cast<index>(n)) == n, "to_mdspan: ", n,
            " does not fit the mdspan's index type");
    return static_cast<index>(n);
  };
  [[maybe_unused]] const layout<Rank> axes = in_elements(source);
  if (!source.empty()) narrow((1 + ... + ((source.extent(Axes) - 1) * axes.strides[Axes])));
  const typename Mdspan::extents_type extents{narrow(source.extent(Axes))...};
  if constexpr (std::is_constructible_v<mapping, decltype(extents)>) {
    return mapping{extents};
  } else {
    return mapping{extents, decltype(mapping{}.strides()){narrow(axes.strides[Axes])...}};
  }
}

}  // namespace detail

/// The same elements as an `Mdspan`, which is a `std::mdspan` or a `cuda::std::mdspan` of any
/// standard layout. Throws `argument_error`, or traps on a GPU, if that type cannot describe them.
template <class Mdspan, class T, int Rank>
STRIDEWISE_HOST_DEVICE Mdspan to_mdspan(const view<T, Rank>& source) {
  static_assert(detail::same_or_more_const<T, typename Mdspan::element_type>,
                "the mdspan needs the view's element type, and const cannot be dropped");
  static_assert(Mdspan::rank() == Rank, "the mdspan needs the view's rank");
  if (!source.empty()) detail::require_aligned<T>("to_mdspan", source.data());
  for (int axis = 0; axis < Rank; ++axis) {
    const auto fixed = static_cast<index_t>(Mdspan::static_extent(axis));
    detail::require(fixed < 0 || fixed == source.extent(axis), "to_mdspan: axis ", axis,
                    " has extent ", source.extent(axis), " but the mdspan's is ", fixed);
  }
  const Mdspan result{source.data(),
                      detail::mapping_of<Mdspan>(source, std::make_integer_sequence<int, Rank>{})};
  if constexpr (Rank > 0) {
    for (int axis = 0; axis < Rank && !source.empty(); ++axis) {
      if (source.extent(axis) == 1) continue;
      const index_t stride = static_cast<index_t>(result.stride(axis)) * index_t{sizeof(T)};
      detail::require(stride == source.byte_stride(axis), "to_mdspan: axis ", axis,
                      " has byte stride ", source.byte_stride(axis),
                      " but the mdspan's layout has ", stride, "; use layout_stride");
    }
  }
  return result;
}

}  // namespace stridewise
