// What only CUDA's driver interface can do. `cudaSetDevice` cannot be undone: going back would
// displace a context of the caller's, or make one on a GPU that the program never uses.

#include "cuda/driver.hpp"

#include "cuda/runtime.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace stridewise::detail::cuda {
namespace {

/// One of the driver's functions. It is not linked, so that programs start where there is none.
struct entry_point {
  void* address;

  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }
};

/// Null if the driver lacks it.
entry_point find_optional(const char* name) {
  void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  return {library == nullptr ? nullptr : dlsym(library, name)};
}

entry_point find(const char* name) {
  const entry_point found = find_optional(name);
  require<device_error>(found.address != nullptr, "the NVIDIA driver has no ", name);
  return found;
}

/// The runtime's codes are the driver's.
cudaError_t as_runtime(CUresult status) { return static_cast<cudaError_t>(status); }

bool is_default(cudaStream_t stream) {
  return stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

/// `CUdevResource` for multiprocessors. Headers before CUDA 12.4 lack it, but a newer driver may
/// still give such a build a green context.
struct alignas(8) processor_resource {
  static constexpr int kind = 1;

  std::byte head[96]{};
  unsigned count = 0;
  std::byte tail[44]{};
};
#if CUDA_VERSION >= 12040
static_assert(processor_resource::kind == CU_DEV_RESOURCE_TYPE_SM);
static_assert(sizeof(processor_resource) == sizeof(CUdevResource));
static_assert(offsetof(processor_resource, count) == offsetof(CUdevResource, sm.smCount));
#endif

struct driver {
  driver() {
    int count = 0;
    check(cudaGetDeviceCount(&count), "counting devices");
    primaries = new std::atomic<CUcontext>[count] {};
  }

  CUdevice device_numbered(int index) const {
    CUdevice device = 0;
    check(as_runtime(get_device(&device, index)), "starting a device");
    return device;
  }

  /// It is never released. Its handle survives `cudaDeviceReset`.
  CUcontext primary_context(int index) const {
    CUcontext context = primaries[index];
    if (context != nullptr) return context;
    check_setup(as_runtime(retain_primary(&context, device_numbered(index))), "starting a device");
    return primaries[index] = context;
  }

  /// If the driver cannot say, the next call on the stream fails, and says why.
  CUcontext context_for(int index, cudaStream_t stream) const {
    CUcontext context = nullptr;
    CUdevice ours = 0;
    CUdevice current = 0;
    const bool may_be_other =
        !is_default(stream) || (get_device(&ours, index) == CUDA_SUCCESS &&
                                get_current_device(&current) == CUDA_SUCCESS && current == ours);
    return may_be_other && get_stream_context(stream, &context) == CUDA_SUCCESS
               ? context
               : primary_context(index);
  }

  /// It fails only once the driver has shut down, and then so does every other call.
  bool push(CUcontext context) const { return push_current(context) == CUDA_SUCCESS; }

  void pop() const {
    CUcontext ours = nullptr;
    pop_current(&ours);
  }

  /// 0 if the driver cannot say.
  template <class T>
  T attribute_of(const void* memory, CUpointer_attribute which) const {
    T value = 0;
    const auto address = reinterpret_cast<CUdeviceptr>(memory);
    return get_pointer_attribute(&value, which, address) == CUDA_SUCCESS ? value : 0;
  }

  decltype(cuDeviceGet)* get_device = find("cuDeviceGet");
  decltype(cuDevicePrimaryCtxRetain)* retain_primary = find("cuDevicePrimaryCtxRetain");
  decltype(cuDevicePrimaryCtxRelease)* release_primary = find("cuDevicePrimaryCtxRelease_v2");
  decltype(cuCtxPushCurrent)* push_current = find("cuCtxPushCurrent_v2");
  decltype(cuCtxPopCurrent)* pop_current = find("cuCtxPopCurrent_v2");
  decltype(cuCtxGetCurrent)* get_current = find("cuCtxGetCurrent");
  decltype(cuCtxGetDevice)* get_current_device = find("cuCtxGetDevice");
  decltype(cuCtxGetId)* get_context_id = find("cuCtxGetId");
  decltype(cuStreamGetCtx)* get_stream_context = find("cuStreamGetCtx");
  decltype(cuPointerGetAttribute)* get_pointer_attribute = find("cuPointerGetAttribute");

  /// Never freed, since an array may be destroyed after this object.
  std::atomic<CUcontext>* primaries;
};

const driver& the_driver() {
  static const driver instance;
  return instance;
}

}  // namespace

device_scope::device_scope(int device)
    : pushed_(the_driver().push(the_driver().primary_context(device))) {}

device_scope::device_scope(int device, cudaStream_t stream)
    : pushed_(the_driver().push(the_driver().context_for(device, stream))) {}

device_scope::~device_scope() {
  if (pushed_) the_driver().pop();
}

int device_of(cudaStream_t stream) {
  constexpr const char* doing = "asking for a stream's device";
  int index = 0;
  if (is_default(stream)) {
    check(cudaGetDevice(&index), doing);
    return index;
  }
  CUcontext context = nullptr;
  check(as_runtime(the_driver().get_stream_context(stream, &context)), doing);
  require<device_error>(the_driver().push(context), "CUDA failed while ", doing);
  const cudaError_t status = cudaGetDevice(&index);
  the_driver().pop();
  check(status, doing);
  return index;
}

void* current_context() {
  CUcontext context = nullptr;
  check(as_runtime(the_driver().get_current(&context)), "asking for the current context");
  return context;
}

context_id id_of_current_context() {
  context_id id = 0;
  check(as_runtime(the_driver().get_context_id(static_cast<CUcontext>(current_context()), &id)),
        "asking for the current context");
  return id;
}

int processors_in_context(int device) {
  const int all = attribute(cudaDevAttrMultiProcessorCount, device);
  // Where this is missing or fails, there are no green contexts.
  CUresult (*const get_resource)(void*, processor_resource*, int) =
      find_optional("cuCtxGetDevResource");
  processor_resource granted;
  if (get_resource != nullptr &&
      get_resource(current_context(), &granted, processor_resource::kind) == CUDA_SUCCESS) {
    return std::min(all, static_cast<int>(granted.count));
  }
  return all;
}

void briefly_in_primary_context(int device, const std::function<void()>& work) {
  const driver& own = the_driver();
  const CUdevice handle = own.device_numbered(device);
  CUcontext context = nullptr;
  if (own.retain_primary(&context, handle) != CUDA_SUCCESS) return;
  if (own.push(context)) {
    work();
    own.pop();
  }
  own.release_primary(handle);
}

unsigned long long id_of_allocation(const void* memory) {
  return the_driver().attribute_of<unsigned long long>(memory, CU_POINTER_ATTRIBUTE_BUFFER_ID);
}

bool is_shareable(const void* memory) {
  return the_driver().attribute_of<int>(memory, CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE) !=
         0;
}

}  // namespace stridewise::detail::cuda
