// This file is compiled for the same GPUs as all the kernels.

#include "cuda/architectures.hpp"

#include "cuda/driver.hpp"
#include "cuda/runtime.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <string>

namespace stridewise::detail::cuda {
namespace {

#ifdef __CUDA_ARCH_LIST__
/// Ten times each compute capability.
constexpr int built_for[] = {__CUDA_ARCH_LIST__};
#else
constexpr int built_for[] = {0};
#endif

__global__ void empty_kernel() {}

/// Only the driver knows whether it can compile an older architecture's PTX, if there is any.
bool can_load_kernels(int device) {
  cudaError_t status = cudaSuccess;
  briefly_in_primary_context(device, [&] {
    const outside_capture relaxed;
    cudaFuncAttributes facts{};
    status = cudaFuncGetAttributes(&facts, empty_kernel);
    cudaGetLastError();
  });
  // Any other failure is for the first queue to report.
  constexpr cudaError_t lacking[] = {cudaErrorNoKernelImageForDevice,
                                     cudaErrorInvalidDeviceFunction, cudaErrorUnsupportedPtxVersion,
                                     cudaErrorJitCompilerNotFound, cudaErrorJitCompilationDisabled};
  return std::ranges::count(lacking, status) == 0;
}

/// It asks once for each architecture.
bool runs_on(int architecture, int device) {
  // Starting a GPU to ask takes long, and code runs on later members of its family in any form.
  const auto is_same_family = [&](int built) {
    return built / 100 == architecture / 10 && built / 10 <= architecture;
  };
  if (std::ranges::any_of(built_for, is_same_family)) return true;
  static std::mutex mutex;
  static std::map<int, bool> answers;
  const std::lock_guard lock{mutex};
  if (!answers.contains(architecture)) answers.emplace(architecture, can_load_kernels(device));
  return answers[architecture];
}

}  // namespace

std::string missing_kernels(int device) {
  const int major = attribute(cudaDevAttrComputeCapabilityMajor, device);
  const int own = 10 * major + attribute(cudaDevAttrComputeCapabilityMinor, device);
  if (runs_on(own, device)) return {};

  std::string names;
  for (const int built : built_for) names += message(names.empty() ? "sm_" : ", sm_", built / 10);
  const std::string cause = message("it is sm_", own, ", and this build has kernels for ", names);
  if (own < 75)
    return cause + "; the oldest that CUDA can be built for here is sm_75, so use OpenCL";
  return message(cause, "; build again with -DCMAKE_CUDA_ARCHITECTURES=", own,
                 ", or for pip with CUDAARCHS=", own, " in the environment");
}

}  // namespace stridewise::detail::cuda
