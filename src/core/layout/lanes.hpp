#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/layout.hpp>
#include <stridewise/pointer/strided_ptr.hpp>

#include <span>

// A lane is the elements of a view that differ only in their index along one axis: a row, a column,
// or the whole of a vector. It is never a thread of a warp, whose number is `index_in_warp`.

namespace stridewise::detail {

/// One argument of a job: `length` elements along each lane, and a lane at each outer index.
struct operand {
  address origin;
  index_t stride = 0;
  index_t outer_strides[max_rank]{};

  STRIDEWISE_HOST_DEVICE bool present() const { return origin.base != nullptr; }
};

/// The shape that all operands of a job share, with axes merged wherever all of them allow it.
struct lanes {
  index_t length = 1;
  index_t count = 1;
  int outer_rank = 0;
  index_t outer_extents[max_rank]{};

  STRIDEWISE_HOST_DEVICE index_t size() const { return length * count; }

  /// Where the `lane`th lane of `part` starts.
  STRIDEWISE_HOST_DEVICE std::byte* start(const operand& part, index_t lane) const {
    std::byte* first = part.origin.pointer();
#ifdef __CUDA_ARCH__
#pragma unroll 1  // A division takes some forty instructions there.
#endif
    for (int axis = outer_rank - 1; axis > 0; --axis) {
      first += lane % outer_extents[axis] * part.outer_strides[axis];
      lane /= outer_extents[axis];
    }
    return first + lane * part.outer_strides[0];
  }

  /// Walks along the `lane`th lane of `part`, at the `word`th `T` of each element.
  template <class T>
  STRIDEWISE_HOST_DEVICE strided_ptr<T> walk(const operand& part, index_t lane,
                                             index_t word = 0) const {
    return {reinterpret_cast<T*>(start(part, lane)) + word, bytes{part.stride}};
  }

  /// Whether each lane of `part` has no gaps.
  bool is_dense(const operand& part, index_t element_size) const {
    return length == 1 || part.stride == element_size;
  }
};

/// How an element moves: as `count` words of `size` bytes, each of them aligned.
struct words {
  index_t size = 1;
  index_t count = 0;

  STRIDEWISE_HOST_DEVICE index_t bytes() const { return size * count; }
};

/// A view, and the operand of a job that is to describe it.
struct binding {
  const any_layout* layout;
  operand* part;
};

/// Cuts views into lanes along `axis`, of the first view's length. The other axes, which they
/// share, are ordered as the first view has them in memory, turned to run forwards in it, and
/// merged where every view allows it.
lanes split_into_lanes(std::span<const binding> views, int axis);

/// For work on single elements: the lanes run along whichever axis is densest in the first view.
lanes split_into_lanes(std::span<const binding> views);

/// The same, along whichever axis is longest once they are merged.
lanes split_into_longest_lanes(std::span<const binding> views);

/// Drops the lanes' own axis, and puts outer axis `axis` in its place: -1 if there is none.
void take_lane_from_outer(lanes& shape, std::span<const binding> views, int axis);

/// Lanes that follow one another, with no gaps.
operand dense_operand(const lanes& shape, address origin, index_t element_size);

/// The address bits that the start of some lane has set.
index_t start_bits(const lanes& shape, const operand& part);

}  // namespace stridewise::detail
