#pragma once

#include "opencl/sort/radix_sort.hpp"

namespace stridewise::detail::opencl {

/// Sorts wide keys by their upper half, and then each run of keys that share it. Short runs are
/// finished on chip, which spares them three trips through memory.
class sort_by_halves {
 public:
  static bool suits(const stream& on, const sort_job& job);

  /// Adds its scratch to `parts`.
  sort_by_halves(stream& on, const sort_job& job, address scratch, scratch_layout& parts);

  void run(stream& on) const;

 private:
  index_t spacing_;
  address tile_segments_;
  sort_job runs_;               ///< In place, where the first sort leaves its records.
  scratch_layout lower_parts_;  ///< The two sorts take turns in the same scratch.
  radix_sort by_upper_;
  radix_sort by_lower_;
};

}  // namespace stridewise::detail::opencl
