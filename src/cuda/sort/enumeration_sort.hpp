#pragma once

#include "core/jobs/sort.hpp"
#include "cuda/sort/kernel_sizes.hpp"

#include <array>

namespace stridewise::detail::cuda {

struct enumeration_state;

/// For a single short lane whose output is not its input. It takes no scratch.
class enumeration_sorter {
 public:
  explicit enumeration_sorter(const kernel_loader& loader);

  bool takes(const sort_job& job) const;
  void sort(const sort_job& job, cudaStream_t stream) const;

 private:
  const sized_kernel<enumeration_state>& kernel_for(const sort_job& job) const;

  std::array<sized_kernel<enumeration_state>, 2> kernels_;  ///< For codes of 32 and 64 bits.
};

}  // namespace stridewise::detail::cuda
