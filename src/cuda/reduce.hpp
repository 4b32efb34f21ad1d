#pragma once

#include "core/jobs/all.hpp"

#include <cuda_runtime_api.h>

namespace stridewise::detail::cuda {

/// Launches reductions on the current device.
class device_reducer {
 public:
  device_reducer();

  static index_t pieces(const reduce_job& job);
  void reduce(const reduce_job& job, cudaStream_t stream) const;

 private:
  /// Whether a pass can start up during the last blocks of the one before.
  bool starts_early_ = false;
};

}  // namespace stridewise::detail::cuda
