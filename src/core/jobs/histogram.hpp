#pragma once

#include "core/jobs/indexed_axis.hpp"
#include "core/jobs/single_lane.hpp"

namespace stridewise::detail {

/// Counts how often each index occurs. One that is out of range is a fault of `call`.
struct histogram_job {
  static constexpr bool takes_scratch = true;

  single_lane indices;
  indexed_axis bins;   ///< Its extent is above 0. Negative indices do not count from the end.
  single_lane counts;  ///< Integers of 4 or 8 bytes, which start as 0.
  const char* call = nullptr;
};

}  // namespace stridewise::detail
