#pragma once

#include "core/jobs/arithmetic.hpp"
#include "core/jobs/device_count.hpp"
#include "core/jobs/segment_offsets.hpp"

namespace stridewise::detail {

/// The same offsets cut every lane. A bad one is a fault of `call`, and makes no stray access.
struct segmented_job : arithmetic_job {
  static constexpr bool takes_scratch = true;

  segment_offsets segments;
  const char* call = nullptr;
};

/// Writes one result for each segment, of which there is at least one, along each lane of `to`.
/// An empty segment gives the identity. The lanes may be empty.
struct segmented_reduce_job : segmented_job {
  /// If present, only so many segments exist, and later offsets are not read.
  device_count count;
};

/// As `scan_job`, but starts afresh at every offset. After a bad offset it writes nothing.
struct segmented_scan_job : segmented_job {
  bool exclusive = false;
};

}  // namespace stridewise::detail
