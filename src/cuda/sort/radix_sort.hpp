#pragma once

#include "core/jobs/sort.hpp"
#include "cuda/sort/kernel_sizes.hpp"

#include <array>

namespace stridewise::detail::cuda {

struct radix_pass;

/// An LSD radix sort, for a single lane of up to `longest_counted_lane` keys with one or two bytes
/// to compare.
class lsd_sorter {
 public:
  explicit lsd_sorter(const kernel_loader& loader);

  static int passes_for(const sort_job& job);
  index_t scratch_bytes(const sort_job& job) const;
  void sort(const sort_job& job, address scratch, cudaStream_t stream) const;

 private:
  const sized_kernels<radix_pass>& scatters_for(const sort_job& job) const;

  kernel_loader loader_;
  /// For codes of 32 and 64 bits.
  std::array<sized_kernel<radix_pass>, 2> counts_;
  sized_kernel<radix_pass> scan_;
  std::array<sized_kernels<radix_pass>, 2> scatters_;
};

}  // namespace stridewise::detail::cuda
