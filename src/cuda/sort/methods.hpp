#pragma once

#include "core/jobs/sort.hpp"
#include "cuda/kernel_loader.hpp"
#include "cuda/runner.hpp"

#include <bit>
#include <memory>

// The methods that sort.cpp chooses from. Each function loads one into the current context.

namespace stridewise::detail::cuda {

class sort_method : public runner<sort_job> {
 public:
  /// Whether it can sort a job whose shape suits it, on this device.
  virtual bool takes(const sort_job& /*job*/) const { return true; }
};

using loaded_method = std::unique_ptr<const sort_method>;

class sample_sorter;

/// For segments of any lengths. The `longer` ones go to a sample sort, which must outlive it.
loaded_method load_segmented_sort(const kernel_loader& loader, const sample_sorter& longer);

/// For a single short lane whose output is not its input. It takes no scratch.
loaded_method load_enumeration_sort(const kernel_loader& loader);

/// For a single lane of up to `longest_counted_lane` narrow keys alone.
loaded_method load_counting_sort(const kernel_loader& loader);

/// For a single lane of up to `longest_counted_lane` keys, with one or two `bytes_compared`.
loaded_method load_radix_sort(const kernel_loader& loader);

inline int bytes_compared(const sort_job& job) {
  return (static_cast<int>(std::bit_width(job.order.mask | 1)) + 7) / 8;
}

}  // namespace stridewise::detail::cuda
