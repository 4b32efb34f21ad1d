#pragma once

#include "core/jobs/segment_offsets.hpp"
#include "cuda/raise.cuh"

namespace stridewise::detail::cuda {

/// One kernel notes the bad offsets that it meets, and a later one reports the first of them.
struct offset_check {
  segment_offsets offsets;
  index_t length;  ///< Of a lane.
  /// How many offsets there are from the first bad one on. It starts as 0.
  unsigned long long* from_first_bad;
  fault_sink faults;

  __device__ void note_bad(index_t position) const {
    atomicMax(from_first_bad, offsets.count + 1 - position);
  }

  /// The whole grid calls it. Returns whether there was one.
  __device__ bool report_bad() const {
    const auto from_bad = static_cast<index_t>(*from_first_bad);
    if (from_bad != 0 && blockIdx.x == 0 && threadIdx.x == 0) {
      raise(faults, offsets.fault_at(offsets.count + 1 - from_bad, length));
    }
    return from_bad != 0;
  }
};

}  // namespace stridewise::detail::cuda
