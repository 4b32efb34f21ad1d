#pragma once

#include "core/jobs/arithmetic.hpp"

namespace stridewise::detail {

/// Writes the running result along each lane. `to` may be the very same memory as `from`.
struct scan_job : arithmetic_job {
  static constexpr bool takes_scratch = true;

  bool exclusive = false;
};

}  // namespace stridewise::detail
