#pragma once

#include "core/jobs/sort.hpp"
#include "cuda/sort/kernel_sizes.hpp"

#include <array>

namespace stridewise::detail::cuda {

struct counting_state;

/// For a single lane of up to `longest_counted_lane` keys.
class counting_sorter {
 public:
  explicit counting_sorter(const kernel_loader& loader);

  bool takes(const sort_job& job) const;
  static index_t scratch_bytes(const sort_job& job);
  void sort(const sort_job& job, address scratch, cudaStream_t stream) const;

 private:
  struct kernels {
    void (*count)(counting_state) = nullptr;  ///< Null if it does not fit the device.
    int shared_bytes = 0;
    int slices = 1;
    int resident_blocks = 0;
    sized_kernel<counting_state> fill;
  };

  kernel_loader loader_;
  std::array<kernels, 2> kernels_;  ///< For 8 and 16 bits.
};

}  // namespace stridewise::detail::cuda
