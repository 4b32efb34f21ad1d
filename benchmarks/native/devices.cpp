// The queues and the OpenCL buffers that devices.py holds.

#include "library.hpp"

#include <stridewise/cuda.hpp>

#include <memory>

#ifdef STRIDEWISE_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace benchmarks {

extern "C" {

/// A line for each device, with its id and its name.
const char* list_devices() {
  static std::string lines;
  lines.clear();
  for (const sw::device device : sw::device::all())
    lines += device.id() + ' ' + device.name() + '\n';
  return lines.c_str();
}

/// The queue lasts as long as the process. On CUDA it runs on the stream that `on` already has.
failure open_queue(context& on, const char* id) {
  return attempt([&] {
    const sw::device device{id};
#ifdef STRIDEWISE_HAS_CUDA
    if (device.kind() == sw::device_kind::cuda) {
      auto* stream = static_cast<CUstream_st*>(on.stream);
      on.queue = new sw::queue{sw::cuda::wrap(stream, std::make_shared<kept_scratch>(device))};
      return;
    }
#endif
    on.queue = new sw::queue{device};
#ifdef STRIDEWISE_HAS_OPENCL
    if (device.kind() == sw::device_kind::opencl) on.stream = sw::opencl::native(*on.queue);
#endif
  });
}

failure finish(const context& on) {
  return attempt([&] { on.queue->wait(); });
}

#ifdef STRIDEWISE_HAS_CUDA
int cuda_version() { return CUDART_VERSION; }
#endif

int max_threads() { return sw::cpu::max_threads(); }

failure set_max_threads(const context& /*on*/, int count) {
  return attempt([&] { sw::cpu::set_max_threads(count); });
}

#ifdef STRIDEWISE_HAS_OPENCL
failure allocate_buffer(const context& on, index_t bytes, sw::array<std::byte>*& owner,
                        _cl_mem*& buffer) {
  return attempt([&] {
    owner = new sw::array<std::byte>{*on.queue, bytes};
    buffer = sw::opencl::native(*owner).buffer;
  });
}

void free_buffer(sw::array<std::byte>* owner) { delete owner; }
#endif

}  // extern "C"
}  // namespace benchmarks
