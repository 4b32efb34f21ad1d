#pragma once

#include <stridewise/detail/require.hpp>
#include <stridewise/error.hpp>

#include <cuda_runtime_api.h>

namespace stridewise::detail::cuda {

/// Throws `device_error` for a failed call, which then does not linger as the thread's last error.
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw device_error(message("CUDA failed while ", doing, ": ", cudaGetErrorString(status)));
}

/// Makes a device current, and gives the caller's back afterwards. A failure to switch shows in
/// the next call, so destructors can use it.
class device_scope {
 public:
  explicit device_scope(int device) noexcept : previous_(device), device_(device) {
    cudaGetDevice(&previous_);
    cudaSetDevice(device);
  }
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope() {
    if (previous_ != device_) cudaSetDevice(previous_);
  }

 private:
  int previous_;
  int device_;
};

}  // namespace stridewise::detail::cuda
