#pragma once

#include <stridewise/detail/cuda_runtime.hpp>

namespace stridewise::detail::cuda {

/// False if memory ran out; throws for any other failure.
inline bool allocated(cudaError_t status, const char* doing = "allocating memory") {
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return false;
  }
  check(status, doing);
  return true;
}

/// As `check`, for a call that comes before anything is written, and so may throw `out_of_memory`.
inline void check_setup(cudaError_t status, const char* doing) {
  require<out_of_memory>(allocated(status, doing), "CUDA ran out of memory while ", doing);
}

/// Lets set-up calls, which belong to no stream, pass while the caller is capturing a graph.
class outside_capture {
 public:
  outside_capture() noexcept { cudaThreadExchangeStreamCaptureMode(&mode_); }
  outside_capture(const outside_capture&) = delete;
  outside_capture& operator=(const outside_capture&) = delete;
  ~outside_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

inline cudaPointerAttributes attributes_of(const void* pointer) {
  cudaPointerAttributes found{};
  check(cudaPointerGetAttributes(&found, pointer), "asking where a pointer points");
  return found;
}

inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(stream, &status), "querying a stream");
  return status != cudaStreamCaptureStatusNone;
}

/// Unlike a handle, it is never that of another stream.
using stream_id = unsigned long long;

/// Not during a capture.
inline stream_id id_of(cudaStream_t stream) {
  stream_id id = 0;
  check(cudaStreamGetId(stream, &id), "querying a stream");
  return id;
}

/// Loads a kernel, and lets it have so much dynamic shared memory.
template <class Function>
void load_kernel(Function* kernel, int shared_bytes) {
  check_setup(cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel),
                                   cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
              "loading a kernel");
}

/// How many blocks of a loaded kernel a multiprocessor runs at once.
template <class Function>
int resident_blocks(Function* kernel, int threads, int shared_bytes) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, reinterpret_cast<const void*>(kernel), threads, shared_bytes),
        "loading a kernel");
  return blocks;
}

/// Whether a kernel can be started before the one before it has ended. Code for an older GPU does
/// not wait in `follow_earlier_kernel`, and an older driver cannot capture such a launch.
template <class Function>
bool can_start_early(Function* kernel) {
  cudaFuncAttributes facts{};
  int driver = 0;
  check(cudaFuncGetAttributes(&facts, reinterpret_cast<const void*>(kernel)), "loading a kernel");
  check(cudaDriverGetVersion(&driver), "asking for the driver's version");
  return facts.ptxVersion >= 90 && driver >= 12030;
}

/// Starts a kernel of one argument. One that `starts_early` must itself wait for the one before it.
template <class Arguments>
void launch_kernel(void (*kernel)(Arguments), index_t blocks, int threads, int shared_bytes,
                   cudaStream_t stream, const Arguments& arguments, bool starts_early = false) {
  static_assert(sizeof(Arguments) <= 4096, "CUDA passes no more to a kernel");
  void* pointers[] = {const_cast<Arguments*>(&arguments)};
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{
      dim3(blocks), dim3(threads), static_cast<std::size_t>(shared_bytes),
      stream,       &attribute,    starts_early ? 1U : 0U};
  check(cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(kernel), pointers),
        "starting a kernel");
}

inline int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "reading a device's limits");
  return value;
}

}  // namespace stridewise::detail::cuda
