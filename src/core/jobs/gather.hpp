#pragma once

#include "core/jobs/copy.hpp"
#include "core/jobs/device_count.hpp"
#include "core/jobs/indexed_axis.hpp"

namespace stridewise::detail {

/// As a copy, but each element lies further along `axis`, at the position that its index names. An
/// index out of range reads nothing outside the view, and is a fault of `call`.
struct gather_job : copy_job {
  operand indices;  ///< Aligned.
  indexed_axis axis;
  const char* call = nullptr;

  /// If present, the indices are `index_count` neighbours in memory from `first_index` on. Only the
  /// first `count` of them are used, and the elements of the others are not written.
  device_count count;
  address first_index;
  index_t index_count = 0;

  /// With a count, and only where the job runs: the address of the first index that is not used.
  STRIDEWISE_HOST_DEVICE const std::byte* end_of_indices() const {
    return first_index.pointer() + count.read(index_count) * axis.index_size;
  }
};

/// As `make_copy_job`, but `from` may have another extent along `axis`, and 1 along the others. The
/// indices repeat along trailing axes that they lack.
gather_job make_gather_job(const any_const_view& from, const any_const_view& indices,
                           const any_view& to, int axis);

}  // namespace stridewise::detail
