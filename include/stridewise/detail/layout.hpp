#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/products.hpp>
#include <stridewise/detail/require.hpp>
#include <stridewise/detail/standard.hpp>
#include <stridewise/memory_kind.hpp>

namespace stridewise::detail {

/// A place in memory. Base and offset stay apart because a base need not be a pointer.
struct address {
  void* base = nullptr;
  index_t offset = 0;
  memory_kind kind = memory_kind::unknown;

  STRIDEWISE_HOST_DEVICE std::byte* pointer() const {
    return static_cast<std::byte*>(base) + offset;
  }
  /// The same for users, who may hold a view of an OpenCL buffer.
  STRIDEWISE_HOST_DEVICE std::byte* checked_pointer() const {
#ifndef __CUDA_ARCH__
    require(kind != memory_kind::opencl,
            "view: an OpenCL buffer has no address; copy it to the host, or use opencl::native");
#endif
    return pointer();
  }
  /// A number with the place's alignment. A buffer starts aligned for every type.
  STRIDEWISE_HOST_DEVICE index_t bits() const {
    if (kind == memory_kind::opencl) return offset;
    return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(base) +
                                static_cast<std::uintptr_t>(offset));
  }
  STRIDEWISE_HOST_DEVICE constexpr address operator+(index_t distance) const {
    return {base, offset + distance, kind};
  }
};

/// Views keep track of const in their types, so an address does not.
STRIDEWISE_HOST_DEVICE constexpr address address_of(const void* pointer,
                                                    memory_kind kind = memory_kind::unknown) {
  return {const_cast<void*>(pointer), 0, kind};
}

inline constexpr int dynamic_rank = -1;

/// A rank that the compiler knows unrolls every loop, which keeps a kernel's views in registers.
template <int Rank>
struct ranked {
  static constexpr int capacity = Rank == 0 ? 1 : Rank;
  static constexpr int rank = Rank;
};

template <>
struct ranked<dynamic_rank> {
  static constexpr int capacity = max_rank;
  int rank = 0;
};

/// What typed and untyped views share: an origin, axes, and the ways to rearrange them.
///
/// In a view, 63 bits hold both the bytes of all elements, with each extent of 0 taken as 1, and
/// the bytes from the lowest to the highest. `dense` and `require_fits` see to that, so nothing
/// else checks for overflow. The stride along an extent below 2 may be anything.
template <int Rank>
struct layout : ranked<Rank> {
  using ranked<Rank>::capacity;
  using ranked<Rank>::rank;

  address origin;
  index_t extents[capacity]{};
  index_t strides[capacity]{};

  /// Every extent and stride is 0.
  STRIDEWISE_HOST_DEVICE static constexpr layout blank(address origin, int rank) {
    layout result;
    result.origin = origin;
    if constexpr (Rank == dynamic_rank) {
      require(rank <= max_rank, "view: rank ", rank, " exceeds the limit of ", index_t{max_rank});
      result.rank = rank;
    } else {
      require(rank == Rank, "view: the rank is ", rank, " but must be ", Rank);
    }
    return result;
  }

  /// Row-major, with no gaps.
  template <class Integer>
  STRIDEWISE_HOST_DEVICE static constexpr layout dense(address origin, index_t element_size,
                                                       int rank, const Integer* extents) {
    layout result = blank(origin, rank);
    index_t stride = element_size;
    for (int axis = rank - 1; axis >= 0; --axis) {
      const index_t extent = extents[axis];
      require(extent >= 0, "view: extent ", extent, " of axis ", axis, " is negative");
      result.extents[axis] = extent;
      result.strides[axis] = stride;
      stride = checked_product(stride, extent > 0 ? extent : 1, "view: with extent ", extent,
                               " of axis ", axis, " the size in bytes");
    }
    return result;
  }

  template <class Integer>
  STRIDEWISE_HOST_DEVICE static constexpr layout strided(address origin, index_t element_size,
                                                         int rank, const Integer* extents,
                                                         const index_t* strides) {
    layout result = dense(origin, element_size, rank, extents);
    for (int axis = 0; axis < rank; ++axis) result.strides[axis] = strides[axis];
    result.require_fits(element_size);
    return result;
  }

  /// The first axis with which the steps along all axes add up to more than `most` bytes, or -1.
  STRIDEWISE_HOST_DEVICE constexpr int axis_beyond(index_t most) const {
    auto left = static_cast<std::uint64_t>(most);
    for (int axis = 0; axis < rank; ++axis) {
      const index_t steps = extents[axis] > 1 ? extents[axis] - 1 : 0;
      if (!product_within(steps, strides[axis], left)) return axis;
      left -= magnitude(steps * strides[axis]);
    }
    return -1;
  }

  STRIDEWISE_HOST_DEVICE constexpr void require_fits(index_t element_size) const {
    if (!checks_overflow()) return;
    dense(origin, element_size, rank, extents);
    if (const int axis = axis_beyond(INT64_MAX - element_size); axis >= 0) {
      refuse("view: with extent ", index_t{extents[axis]}, " and byte stride ",
             index_t{strides[axis]}, " of axis ", axis, " the span in bytes exceeds 63 bits");
    }
  }

  STRIDEWISE_HOST_DEVICE constexpr index_t size() const {
    index_t product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= extents[axis];
    return product;
  }

  /// Checks an axis, and counts a negative one from the end.
  STRIDEWISE_HOST_DEVICE constexpr int resolve(const char* call, index_t axis) const {
    require<axis_error>(-rank <= axis && axis < rank, call, ": axis ", axis,
                        " is out of range for rank ", int{rank});
    return static_cast<int>(axis < 0 ? axis + rank : axis);
  }

  STRIDEWISE_HOST_DEVICE constexpr void require_inside(const char* call, int axis,
                                                       index_t index) const {
    require(0 <= index && index < extents[axis], call, ": index ", index, " is outside axis ", axis,
            " of extent ", index_t{extents[axis]});
  }

  /// The largest power of two, up to `most`, that divides the address of every element.
  STRIDEWISE_HOST_DEVICE index_t alignment(index_t most) const {
    index_t bits = most | origin.bits();
    for (int axis = 0; axis < rank; ++axis) bits |= extents[axis] > 1 ? strides[axis] : 0;
    return bits & -bits;
  }

  /// A layout whose axis `i` is axis `source(i)` of this one.
  template <int NewRank, class Function>
  STRIDEWISE_HOST_DEVICE constexpr layout<NewRank> select(int new_rank, Function source) const {
    auto result = layout<NewRank>::blank(origin, new_rank);
    for (int axis = 0; axis < result.rank; ++axis) {
      const int old = source(axis);
      result.extents[axis] = extents[old];
      result.strides[axis] = strides[old];
    }
    return result;
  }

  /// The same axes, with the rank fixed or erased.
  template <int NewRank>
  STRIDEWISE_HOST_DEVICE constexpr layout<NewRank> with_rank() const {
    return select<NewRank>(rank, [](int axis) { return axis; });
  }

  constexpr void append(index_t extent, index_t stride)
    requires(Rank == dynamic_rank)
  {
    extents[rank] = extent;
    strides[rank++] = stride;
  }

  /// Only an empty view can start so far past an end that its offset wraps.
  STRIDEWISE_HOST_DEVICE constexpr layout shifted(index_t steps, index_t stride = 1) const {
    layout result = *this;
    result.origin.offset = wrapped_product(steps, stride, origin.offset);
    return result;
  }

  STRIDEWISE_HOST_DEVICE constexpr auto at(index_t axis, index_t index) const {
    const int fixed = resolve("at", axis);
    require_inside("at", fixed, index);
    constexpr int new_rank = Rank == dynamic_rank ? Rank : Rank - 1;
    return select<new_rank>(rank - 1, [=](int kept) { return kept < fixed ? kept : kept + 1; })
        .shifted(index, strides[fixed]);
  }

  STRIDEWISE_HOST_DEVICE constexpr layout slice(index_t axis, index_t begin, index_t end,
                                                index_t step) const {
    const int cut = resolve("slice", axis);
    require(0 <= begin && begin <= end && end <= extents[cut], "slice: [", begin, ", ", end,
            ") is not a range within axis ", axis, " of extent ", extents[cut]);
    require(step > 0, "slice: step is ", step, " but must be above 0");
    layout result = shifted(begin, strides[cut]);
    result.extents[cut] = begin == end ? 0 : (end - begin - 1) / step + 1;
    if (result.extents[cut] > 1) result.strides[cut] *= step;
    return result;
  }

  STRIDEWISE_HOST_DEVICE constexpr layout reversed(index_t axis) const {
    const int turned = resolve("reversed", axis);
    layout result = shifted(extents[turned] > 0 ? extents[turned] - 1 : 0, strides[turned]);
    result.strides[turned] = wrapped_product(strides[turned], -1);
    return result;
  }

  STRIDEWISE_HOST_DEVICE constexpr layout transposed() const {
    return select<Rank>(rank, [last = rank - 1](int axis) { return last - axis; });
  }

  template <class Integer>
  STRIDEWISE_HOST_DEVICE constexpr layout permuted(int count, const Integer* axes) const {
    require(count == rank, "permuted: ", count, " axes were given for rank ", int{rank});
    std::uint64_t seen = 0;
    return select<Rank>(rank, [&](int i) {
      const int axis = resolve("permuted", axes[i]);
      require((seen >> axis & 1) == 0, "permuted: axis ", axis, " is named twice");
      seen |= std::uint64_t{1} << axis;
      return axis;
    });
  }

  template <int NewRank, class Integer>
  STRIDEWISE_HOST_DEVICE constexpr layout<NewRank> broadcast(index_t element_size, int new_rank,
                                                             const Integer* wanted) const {
    require(new_rank >= rank, "broadcast: rank ", int{rank}, " cannot shrink to ", new_rank);
    auto result = layout<NewRank>::dense(origin, element_size, new_rank, wanted);
    for (int axis = 0; axis < new_rank; ++axis) {
      const int old = axis - (new_rank - rank);
      const index_t extent = old < 0 ? 1 : extents[old];
      require(extent == 1 || extent == result.extents[axis], "broadcast: extent ", extent,
              " of axis ", old, " is neither 1 nor ", result.extents[axis]);
      result.strides[axis] = extent == 1 ? 0 : strides[old];
    }
    return result;
  }
};

using any_layout = layout<dynamic_rank>;

/// The one friend of both kinds of view.
struct layout_reader {
  template <class View>
  STRIDEWISE_HOST_DEVICE static constexpr const auto& read(const View& view) {
    return view.layout_;
  }
};

template <class View>
STRIDEWISE_HOST_DEVICE constexpr const auto& layout_of(const View& view) {
  return layout_reader::read(view);
}

}  // namespace stridewise::detail
