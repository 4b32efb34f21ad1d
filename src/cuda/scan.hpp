#pragma once

#include "core/jobs/all.hpp"

#include <cuda_runtime_api.h>

#include <cstddef>

namespace stridewise::detail::cuda {

/// Sizes and launches scans on the current device.
class device_scanner {
 public:
  explicit device_scanner(int device);

  static index_t scratch_bytes(const scan_job& job);
  void scan(const scan_job& job, std::byte* scratch, cudaStream_t stream) const;

 private:
  unsigned prefetch_distance_;  ///< In tiles.
};

}  // namespace stridewise::detail::cuda
