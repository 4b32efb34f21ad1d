#pragma once

#include "opencl/sort/radix_sort.hpp"

#include <optional>

namespace stridewise::detail::opencl {

/// Sorts the segments that fit into a tile on chip, and the others by radix. The host never learns
/// their lengths.
class segment_sort {
 public:
  /// Adds its scratch to `parts`.
  segment_sort(stream& on, const sort_job& job, address scratch, scratch_layout& parts);

  void run(stream& on) const;

 private:
  sort_job stable_;
  index_t spacing_;
  address tile_segments_;
  std::optional<radix_sort> longer_;
};

}  // namespace stridewise::detail::opencl
