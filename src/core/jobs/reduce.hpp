#pragma once

#include "core/jobs/arithmetic.hpp"

namespace stridewise::detail {

/// Writes one result for each lane.
struct reduce_job : arithmetic_job {
  static constexpr bool takes_scratch = true;

  /// If set, it writes one result for all the lanes together.
  bool joins_lanes = false;
};

}  // namespace stridewise::detail
