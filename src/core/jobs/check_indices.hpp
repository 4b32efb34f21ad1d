#pragma once

#include "core/jobs/indexed_axis.hpp"
#include "core/layout/lanes.hpp"

namespace stridewise::detail {

/// Looks for an index that is out of range, which is a fault of `call`.
struct check_indices_job {
  lanes shape;
  operand indices;  ///< Aligned.
  indexed_axis axis;
  /// If present, receives the position that each index names, or all ones for a bad one, as aligned
  /// unsigned integers of 1 to 8 bytes.
  operand positions;
  index_t position_size = 0;
  /// An aligned `int64`, which a fault sets to 0.
  address validity;
  const char* call = nullptr;
};

}  // namespace stridewise::detail
