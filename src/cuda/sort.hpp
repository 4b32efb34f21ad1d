#pragma once

#include "core/jobs.hpp"

#include <cuda_runtime_api.h>

#include <array>

namespace stridewise::detail::cuda {

/// One compiled form of the sort kernel, with what the host must know of it.
struct sort_kernel_info {
  const void* function = nullptr;
  int shared_bytes = 0;
  int tile_size = 0;
  int bucket_capacity = 0;
  int resident_blocks = 0;  ///< On the whole device; 0 if the kernel does not fit.
};

/// Defined for each key width in a file of its own, so that they compile side by side.
template <class Key>
sort_kernel_info describe_sort_kernel(bool stable);

/// Sizes and launches sorts on the current device.
class device_sorter {
 public:
  explicit device_sorter(int device);

  index_t scratch_bytes(const sort_job& job) const;
  void sort(const sort_job& job, std::byte* scratch, cudaStream_t stream) const;

 private:
  const sort_kernel_info& kernel_for(const sort_job& job) const;

  int device_;
  std::array<sort_kernel_info, 8> kernels_;
};

}  // namespace stridewise::detail::cuda
