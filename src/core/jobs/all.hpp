#pragma once

#include "core/jobs/fault.hpp"
#include "core/jobs/segment_offsets.hpp"
#include "core/numbers/arithmetic.hpp"
#include "core/numbers/key_order.hpp"

#include <stridewise/config.hpp>
#include <stridewise/detail/layout.hpp>
#include <stridewise/pointer/strided_ptr.hpp>

#include <cstdint>
#include <type_traits>

// What core asks of a back end. A job is never empty, its memory is within the device's reach, and
// its outputs overlap nothing, except where its comment says so. Jobs are kernel arguments.

namespace stridewise::detail {

STRIDEWISE_HOST_DEVICE constexpr index_t divide_up(index_t size, index_t part) {
  return (size + part - 1) / part;
}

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

/// `to[i] = from[i]`. Neighbours that lie together on both sides have become one element.
struct copy_job {
  /// The most bytes in the value of a fill. Core cuts a larger one into fields.
  static constexpr index_t max_fill = 256;

  lanes shape;
  words element;  ///< Words of up to 16 bytes.
  operand from;
  operand to;
};

/// The axis that a gather picks from, and the type of its indices.
struct indexed_axis {
  index_t extent = 0;
  index_t stride = 0;
  index_t index_size = 0;
  bool is_signed = false;

  /// Calls `f` with a zero of the type of the indices.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
  template <class Function>
  STRIDEWISE_HOST_DEVICE void with_index_type(Function f) const {
    with_unsigned(index_size, [&]<class Unsigned>(Unsigned zero) {
      is_signed ? f(std::make_signed_t<Unsigned>{}) : f(zero);
    });
  }

  /// The position that an index names, or -1 if it is out of range.
  STRIDEWISE_HOST_DEVICE index_t position(index_t index) const {
    const index_t counted = index < 0 && is_signed ? index + extent : index;
    return static_cast<std::uint64_t>(counted) < static_cast<std::uint64_t>(extent) ? counted : -1;
  }

  STRIDEWISE_HOST_DEVICE fault out_of_range(index_t index) const {
    return {fault::bad_index, is_signed, index, extent};
  }
};

/// As a copy, but each element lies further along `axis`, at the position that its index names. An
/// index out of range reads nothing outside the view, and is a fault of `call`.
struct gather_job : copy_job {
  operand indices;  ///< Aligned.
  indexed_axis axis;
  const char* call = nullptr;
};

/// Aligned elements, to be combined along each lane in an order that depends on no address.
struct arithmetic_job {
  lanes shape;
  arithmetic math;
  operand from;
  operand to;
};

/// Cuts each lane into pieces, and writes one result for each; `to.stride` lies between them.
struct reduce_job : arithmetic_job {
  /// No back end cuts a lane of up to this length.
  static constexpr index_t longest_uncut_lane = 256;
};

/// `to` may be the very same memory as `from`.
struct scan_job : arithmetic_job {
  bool exclusive = false;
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
  operand keys_in;   ///< Aligned.
  operand keys_out;  ///< Aligned. Optional if there is a payload.
  words payload;     ///< Only in a stable job.
  /// The same as `payload_out`; or absent, and the payload is one word: the key's position.
  operand payload_in;
  operand payload_out;
  /// How many of each lane's first records are written: all, if there are segments or values.
  index_t kept = 0;
  /// If present there is one lane, which may be empty, and only its segments are sorted. After a
  /// bad offset none is, and that is a fault of `call`.
  segment_offsets segments;
  const char* call = nullptr;
};

/// What suits a back end's sort. Core stages longer lanes through scratch.
struct sort_limits {
  /// Of a view in which neighbouring lanes are closer than a lane's own elements.
  index_t longest_crossed_lane;
  /// Of a job that keeps only a part.
  index_t longest_cut_lane;
  /// So many keys are sorted in the time that it takes to start several jobs.
  index_t few_keys;
};

}  // namespace stridewise::detail
