#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/require.hpp>
#include <stridewise/memory_kind.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace stridewise::detail {

/// Any integer. A braced list of these takes mixed types without a narrowing warning.
struct integer {
  template <std::integral Integer>
  STRIDEWISE_HOST_DEVICE constexpr integer(Integer n) : value(static_cast<index_t>(n)) {}
  STRIDEWISE_HOST_DEVICE constexpr operator index_t() const { return value; }

  index_t value;
};

/// A place in memory. Base and offset stay apart because a base need not be a pointer.
struct address {
  void* base = nullptr;
  index_t offset = 0;
  memory_kind kind = memory_kind::unknown;

  STRIDEWISE_HOST_DEVICE std::byte* pointer() const {
    return static_cast<std::byte*>(base) + offset;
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

/// What typed and untyped views share: up to `Capacity` axes, and the ways to rearrange them.
template <int Capacity>
struct layout {
  address origin;
  int rank = 0;
  index_t extents[Capacity == 0 ? 1 : Capacity]{};
  index_t strides[Capacity == 0 ? 1 : Capacity]{};

  /// Row-major, with no gaps.
  template <class Integer>
  STRIDEWISE_HOST_DEVICE static constexpr layout dense(address origin, index_t element_size,
                                                       int rank, const Integer* extents) {
    require(rank <= Capacity, "view: rank ", rank, " exceeds the limit of ", index_t{Capacity});
    layout result{origin, rank};
    index_t stride = element_size;
    for (int axis = rank - 1; axis >= 0; --axis) {
      const index_t extent = extents[axis];
      require(extent >= 0, "view: extent ", extent, " of axis ", axis, " is negative");
      require(extent <= INT64_MAX / stride, "view: with extent ", extent, " of axis ", axis,
              " the size in bytes exceeds 63 bits");
      result.extents[axis] = extent;
      result.strides[axis] = stride;
      if (extent > 0) stride *= extent;
    }
    return result;
  }

  template <class Integer>
  STRIDEWISE_HOST_DEVICE static constexpr layout strided(address origin, int rank,
                                                         const Integer* extents,
                                                         const index_t* strides) {
    layout result = dense(origin, 1, rank, extents);
    for (int axis = 0; axis < rank; ++axis) result.strides[axis] = strides[axis];
    return result;
  }

  STRIDEWISE_HOST_DEVICE constexpr index_t size() const {
    index_t product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= extents[axis];
    return product;
  }

  /// Checks an axis, and counts a negative one from the end.
  STRIDEWISE_HOST_DEVICE constexpr int resolve(const char* call, index_t axis) const {
    require(-rank <= axis && axis < rank, call, ": axis ", axis, " is out of range for rank ",
            rank);
    return static_cast<int>(axis < 0 ? axis + rank : axis);
  }

  /// The largest power of two, up to `most`, that divides the address of every element.
  STRIDEWISE_HOST_DEVICE index_t alignment(index_t most) const {
    index_t bits = most | static_cast<index_t>(reinterpret_cast<std::uintptr_t>(origin.pointer()));
    for (int axis = 0; axis < rank; ++axis) bits |= extents[axis] > 1 ? strides[axis] : 0;
    return bits & -bits;
  }

  template <int NewCapacity>
  STRIDEWISE_HOST_DEVICE constexpr layout<NewCapacity> resized() const {
    layout<NewCapacity> result{origin};
    for (int axis = 0; axis < rank; ++axis) result.append(extents[axis], strides[axis]);
    return result;
  }

  STRIDEWISE_HOST_DEVICE constexpr void append(index_t extent, index_t stride) {
    extents[rank] = extent;
    strides[rank++] = stride;
  }

  STRIDEWISE_HOST_DEVICE constexpr layout shifted(index_t distance) const {
    layout result = *this;
    result.origin.offset += distance;
    return result;
  }

  template <int NewCapacity>
  STRIDEWISE_HOST_DEVICE constexpr layout<NewCapacity> at(index_t axis, index_t index) const {
    const int fixed = resolve("at", axis);
    require(0 <= index && index < extents[fixed], "at: index ", index, " is outside axis ", axis,
            " of extent ", extents[fixed]);
    layout<NewCapacity> result{origin + index * strides[fixed]};
    for (int kept = 0; kept < rank; ++kept) {
      if (kept != fixed) result.append(extents[kept], strides[kept]);
    }
    return result;
  }

  STRIDEWISE_HOST_DEVICE constexpr layout slice(index_t axis, index_t begin, index_t end,
                                                index_t step) const {
    const int cut = resolve("slice", axis);
    require(0 <= begin && begin <= end && end <= extents[cut], "slice: [", begin, ", ", end,
            ") is not a range within axis ", axis, " of extent ", extents[cut]);
    require(step > 0, "slice: step is ", step, " but must be above 0");
    layout result = shifted(begin * strides[cut]);
    result.extents[cut] = begin == end ? 0 : (end - begin - 1) / step + 1;
    if (result.extents[cut] > 1) result.strides[cut] *= step;
    return result;
  }

  STRIDEWISE_HOST_DEVICE constexpr layout reversed(index_t axis) const {
    const int turned = resolve("reversed", axis);
    layout result = shifted(extents[turned] > 0 ? (extents[turned] - 1) * strides[turned] : 0);
    result.strides[turned] = -strides[turned];
    return result;
  }

  STRIDEWISE_HOST_DEVICE constexpr layout transposed() const {
    layout result{origin};
    for (int axis = rank - 1; axis >= 0; --axis) result.append(extents[axis], strides[axis]);
    return result;
  }

  template <class Integer>
  STRIDEWISE_HOST_DEVICE constexpr layout permuted(int count, const Integer* axes) const {
    require(count == rank, "permuted: ", count, " axes were given for rank ", rank);
    layout result{origin};
    std::uint64_t seen = 0;
    for (int i = 0; i < rank; ++i) {
      const int axis = resolve("permuted", axes[i]);
      require((seen >> axis & 1) == 0, "permuted: axis ", axis, " is named twice");
      seen |= std::uint64_t{1} << axis;
      result.append(extents[axis], strides[axis]);
    }
    return result;
  }

  template <int NewCapacity, class Integer>
  STRIDEWISE_HOST_DEVICE constexpr layout<NewCapacity> broadcast(int new_rank,
                                                                 const Integer* wanted) const {
    require(new_rank >= rank, "broadcast: rank ", rank, " cannot shrink to ", new_rank);
    auto result = layout<NewCapacity>::dense(origin, 1, new_rank, wanted);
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

}  // namespace stridewise::detail
