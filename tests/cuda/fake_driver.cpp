#include "cuda/fake_driver.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <string_view>

namespace {

struct gpu_model {
  int processors;
  int threads_a_processor;
  int bytes_a_processor;
  int bytes_a_block;
};

constexpr gpu_model t4{40, 1024, 64 << 10, 64 << 10};
constexpr gpu_model a10{72, 1536, 100 << 10, 99 << 10};

/// Null for the GPU as it is.
const gpu_model* pretence() {
  const char* named = std::getenv("FAKE_GPU");
  if (named == nullptr) return nullptr;
  return std::string_view{named} == "64" ? &t4 : &a10;
}

int static_bytes(const void* kernel) {
  cudaFuncAttributes facts{};
  cudaFuncGetAttributes(&facts, kernel);
  return static_cast<int>(facts.sharedSizeBytes);
}

thread_local std::map<cudaDeviceAttr, int> pretended;
thread_local bool lacks_kernels = false;

thread_local bool armed = false;
thread_local int successes_left = 0;
std::atomic<std::int64_t> objects = 0;

thread_local bool watching = false;
thread_local std::map<const void*, bool> launched;
std::atomic<std::int64_t> loads = 0;

void note(const void* kernel, bool is_launch) {
  if (watching) launched[kernel] |= is_launch;
  if (!is_launch) ++loads;
}

bool fails_now() { return armed && successes_left-- == 0; }

cudaError_t counted(cudaError_t status, int change) {
  if (status == cudaSuccess) objects += change;
  return status;
}

}  // namespace

pretended_attribute::pretended_attribute(cudaDeviceAttr which, int value) : which_(which) {
  pretended[which] = value;
}

pretended_attribute::~pretended_attribute() { pretended.erase(which_); }

void pretend_no_kernels(bool none) { lacks_kernels = none; }

void fail_cuda_after(int successes) {
  armed = true;
  successes_left = successes;
}

bool cuda_has_failed() {
  armed = false;
  return successes_left < 0;
}

std::int64_t cuda_objects() { return objects; }

std::int64_t kernel_loads() { return loads; }

void watch_kernels() {
  watching = true;
  launched.clear();
}

std::vector<std::string> idle_kernels() {
  watching = false;
  if (launched.empty()) return {"none was even loaded"};
  std::vector<std::string> names;
  for (const auto& [kernel, ran] : launched) {
    const char* name = "one with no name";
#if CUDART_VERSION >= 12030
    cudaFuncGetName(&name, kernel);
#endif
    if (!ran) names.emplace_back(name);
  }
  return names;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.

/// Begins the fake of a function, and declares the real one.
#define FAKE(name)                         \
  extern "C" decltype(name) __real_##name; \
  extern "C" cudaError_t __wrap_##name

FAKE(cudaDeviceGetAttribute)(int* value, cudaDeviceAttr which, int device) {
  const cudaError_t status = __real_cudaDeviceGetAttribute(value, which, device);
  if (const gpu_model* gpu = pretence()) {
    if (which == cudaDevAttrMaxSharedMemoryPerBlockOptin) *value = gpu->bytes_a_block;
    if (which == cudaDevAttrMultiProcessorCount) *value = std::min(*value, gpu->processors);
  }
  if (pretended.contains(which)) *value = pretended[which];
  return status;
}

FAKE(cudaFuncGetAttributes)(cudaFuncAttributes* facts, const void* kernel) {
  return lacks_kernels ? cudaErrorNoKernelImageForDevice
                       : __real_cudaFuncGetAttributes(facts, kernel);
}

FAKE(cudaFuncSetAttribute)(const void* kernel, cudaFuncAttribute which, int value) {
  if (fails_now()) return cudaErrorMemoryAllocation;
  note(kernel, false);
  // CUDA then refuses any launch that asks for more than was granted here.
  const gpu_model* gpu = pretence();
  if (gpu != nullptr && which == cudaFuncAttributeMaxDynamicSharedMemorySize &&
      value + static_bytes(kernel) > gpu->bytes_a_block) {
    return cudaErrorInvalidValue;
  }
  return __real_cudaFuncSetAttribute(kernel, which, value);
}

FAKE(cudaOccupancyMaxActiveBlocksPerMultiprocessor)(int* blocks, const void* kernel, int threads,
                                                    std::size_t bytes) {
  const cudaError_t status =
      __real_cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, bytes);
  if (const gpu_model* gpu = pretence()) {
    const int shared = std::max(static_cast<int>(bytes) + static_bytes(kernel), 1);
    *blocks =
        std::min({*blocks, gpu->threads_a_processor / threads, gpu->bytes_a_processor / shared});
  }
  return status;
}

FAKE(cudaLaunchKernel)(const void* kernel, dim3 grid, dim3 block, void** arguments,
                       std::size_t bytes, cudaStream_t stream) {
  note(kernel, true);
  return __real_cudaLaunchKernel(kernel, grid, block, arguments, bytes, stream);
}

FAKE(cudaLaunchKernelExC)(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  note(kernel, true);
  return __real_cudaLaunchKernelExC(config, kernel, arguments);
}

FAKE(cudaMalloc)(void** memory, std::size_t bytes) {
  // The library tries again after it has trimmed its pool, so the failure has to last.
  if (fails_now() || (armed && successes_left < 0)) return cudaErrorMemoryAllocation;
  return counted(__real_cudaMalloc(memory, bytes), 1);
}

FAKE(cudaMallocFromPoolAsync)(void** memory, std::size_t bytes, cudaMemPool_t pool,
                              cudaStream_t stream) {
  if (fails_now()) return cudaErrorMemoryAllocation;
  return counted(__real_cudaMallocFromPoolAsync(memory, bytes, pool, stream), 1);
}

FAKE(cudaMemPoolCreate)(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (pretended.contains(cudaDevAttrMemoryPoolsSupported)) return cudaErrorNotSupported;
  if (fails_now()) return cudaErrorMemoryAllocation;
  return counted(__real_cudaMemPoolCreate(pool, properties), 1);
}

FAKE(cudaStreamCreate)(cudaStream_t* stream) {
  if (fails_now()) return cudaErrorMemoryAllocation;
  return counted(__real_cudaStreamCreate(stream), 1);
}

FAKE(cudaFree)(void* memory) { return counted(__real_cudaFree(memory), -1); }

FAKE(cudaFreeAsync)(void* memory, cudaStream_t stream) {
  return counted(__real_cudaFreeAsync(memory, stream), -1);
}

FAKE(cudaMemPoolDestroy)(cudaMemPool_t pool) {
  return counted(__real_cudaMemPoolDestroy(pool), -1);
}

FAKE(cudaStreamDestroy)(cudaStream_t stream) {
  return counted(__real_cudaStreamDestroy(stream), -1);
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
