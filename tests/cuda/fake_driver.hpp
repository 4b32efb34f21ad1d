#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <string>
#include <vector>

// The linker sends the library's calls of CUDA's runtime through fake_driver.cpp. If FAKE_GPU is
// 64 or 100, that makes the GPU look like one with so many KiB of shared memory a multiprocessor.

/// While it lasts, the GPU gives this value for one of its attributes.
class pretended_attribute {
 public:
  pretended_attribute(cudaDeviceAttr which, int value);
  pretended_attribute(const pretended_attribute&) = delete;
  pretended_attribute& operator=(const pretended_attribute&) = delete;
  ~pretended_attribute();

 private:
  cudaDeviceAttr which_;
};

/// Whether the driver says that no kernel was built for the GPU.
void pretend_no_kernels(bool none);

/// So many more calls that take memory succeed, and then one fails.
void fail_cuda_after(int successes);
/// Calls the failure off, and says whether it came.
bool cuda_has_failed();
/// The blocks of memory, pools and streams that exist.
std::int64_t cuda_objects();

/// How often a kernel has been loaded.
std::int64_t kernel_loads();
/// Starts to note which kernels this thread loads and launches.
void watch_kernels();
/// Stops that, and names those that were loaded but never launched.
std::vector<std::string> idle_kernels();
