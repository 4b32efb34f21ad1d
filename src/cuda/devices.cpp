#include "core/runtime/platform.hpp"
#include "cuda/architectures.hpp"
#include "cuda/backend.hpp"
#include "cuda/runtime.hpp"

#include <pthread.h>

#include <string>
#include <utility>

namespace stridewise::detail {
namespace cuda {
namespace {

/// Whether this process was forked from one in which the library had started CUDA.
bool forked = false;
constexpr const char* why_lost_in_fork =
    "this process was forked after CUDA had started, which it does not survive; spawn it instead";

class gpus final : public platform {
 public:
  int device_count() const override {
    int count = 0;
    if (forked) return 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess) {
      cudaGetLastError();
      return 0;
    }
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { forked = true; });
    return count;
  }

  int gpu_count() const override { return device_count(); }

  std::string absence() const override {
    if (forked) return why_lost_in_fork;
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    cudaGetLastError();
    int version = 0;
    cudaDriverGetVersion(&version);
    // That is what CUDA says if it was another library that started it before the fork.
    if (status == cudaErrorInitializationError) {
      return message(cudaGetErrorString(status), "; perhaps ", why_lost_in_fork);
    }
    return version == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status);
  }

  std::string obstacle(int index) const override { return missing_kernels(index); }

  std::string name(int index) const override { return properties(index).name; }

  device_limits limits(int index) const override {
    const cudaDeviceProp gpu = properties(index);
    const auto memory = static_cast<index_t>(gpu.totalGlobalMem);
    return {.max_dimensions = 3,
            .max_group_extent = {gpu.maxThreadsDim[0], gpu.maxThreadsDim[1], gpu.maxThreadsDim[2]},
            .max_group_size = gpu.maxThreadsPerBlock,
            .max_group_count = {gpu.maxGridSize[0], gpu.maxGridSize[1], gpu.maxGridSize[2]},
            .local_memory_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, index),
            .max_allocation_bytes = memory,
            .memory_bytes = memory};
  }

  std::shared_ptr<backend> open(device device,
                                std::shared_ptr<scratch_allocator> allocator) const override {
    return open_backend(device, {}, std::move(allocator));
  }

 private:
  static cudaDeviceProp properties(int index) {
    cudaDeviceProp gpu{};
    check(cudaGetDeviceProperties(&gpu, index), "reading a device's properties");
    return gpu;
  }
};

}  // namespace
}  // namespace cuda

const platform& cuda_platform() {
  static const cuda::gpus instance;
  return instance;
}

}  // namespace stridewise::detail
