#pragma once

#include "core/key_order.hpp"

#include <stridewise/config.hpp>
#include <stridewise/detail/layout.hpp>
#include <stridewise/pointer/strided_ptr.hpp>

#include <cstdint>

// What core asks of a back end. A job is never empty, its memory is within the device's reach, and
// its outputs overlap nothing, except where its comment says so. Jobs are kernel arguments.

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

  /// Whether the lanes of `part` follow one another, with no gaps.
  bool is_dense(const operand& part, index_t element_size) const {
    bool dense = length == 1 || part.stride == element_size;
    index_t expected = length * element_size;
    for (int axis = outer_rank - 1; axis >= 0; --axis) {
      dense = dense && part.outer_strides[axis] == expected;
      expected *= outer_extents[axis];
    }
    return dense;
  }
};

/// How an element moves: as `count` words of `size` bytes, each of them aligned.
struct words {
  index_t size = 1;
  index_t count = 0;

  STRIDEWISE_HOST_DEVICE index_t bytes() const { return size * count; }
};

/// `to[i] = from[i]`, or with indices `to[i] = from[i] + indices[i] * index_stride` as addresses.
struct copy_job {
  lanes shape;
  words element;  ///< Words of up to 16 bytes.
  operand from;
  operand to;
  operand indices;  ///< Optional. Unsigned, aligned and in range.
  index_t index_size = 0;
  index_t index_stride = 0;
};

/// Sorts each lane. An output may be the very same memory as its input.
struct sort_job {
  /// The most bytes that travel with a key. Core moves larger values through indices.
  static constexpr index_t max_payload = 8;

  lanes shape;
  index_t key_size = 0;
  key_order<std::uint64_t> order;
  /// If set, compare `order.canonical` and keep ties in input order; if not, compare
  /// `order.encode`.
  bool stable = false;
  operand keys_in;     ///< Aligned.
  operand keys_out;    ///< Aligned. Optional if there is a payload.
  words payload;       ///< Only in a stable job.
  operand payload_in;  ///< If absent, the payload is one word: the key's position in its lane.
  operand payload_out;
};

}  // namespace stridewise::detail
