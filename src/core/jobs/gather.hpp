#pragma once

#include "core/jobs/copy.hpp"
#include "core/jobs/fault.hpp"
#include "core/numbers/unsigned.hpp"

#include <cstdint>
#include <type_traits>

namespace stridewise::detail {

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

/// As `make_copy_job`, but `from` may have another extent along `axis`, and 1 along the others. The
/// indices repeat along trailing axes that they lack.
gather_job make_gather_job(const any_const_view& from, const any_const_view& indices,
                           const any_view& to, int axis);

}  // namespace stridewise::detail
