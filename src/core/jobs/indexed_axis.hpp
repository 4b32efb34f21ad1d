#pragma once

#include "core/jobs/fault.hpp"
#include "core/numbers/unsigned.hpp"

#include <stridewise/any_view.hpp>

#include <cstdint>
#include <type_traits>

namespace stridewise::detail {

/// An axis that indices point into, and their type.
struct indexed_axis {
  index_t extent = 0;
  index_t stride = 0;
  index_t index_size = 0;
  bool is_signed = false;
  index_t wrap = 0;  ///< Added to a negative index: the extent, if those count from the end.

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
    const index_t counted = index < 0 ? index + wrap : index;
    return static_cast<std::uint64_t>(counted) < static_cast<std::uint64_t>(extent) ? counted : -1;
  }

  STRIDEWISE_HOST_DEVICE fault out_of_range(index_t index) const {
    return {fault::bad_index, is_signed, index, extent};
  }
};

/// Negative indices count from the end.
inline indexed_axis indexed(const any_const_view& view, int axis, dtype indices) {
  const index_t extent = view.extent(axis);
  const bool is_signed = kind_of(indices) == number_kind::signed_;
  return {.extent = extent,
          .stride = extent > 1 ? view.byte_stride(axis) : 0,
          .index_size = size_of(indices),
          .is_signed = is_signed,
          .wrap = is_signed ? extent : 0};
}

}  // namespace stridewise::detail
