#include "core/backend.hpp"

#include "cuda/copy.hpp"
#include "cuda/faults.hpp"
#include "cuda/map.hpp"
#include "cuda/reduce.hpp"
#include "cuda/runtime.hpp"
#include "cuda/scan.hpp"
#include "cuda/sort.hpp"
#include "cuda/stream_pool.hpp"

#include <stridewise/cuda.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace stridewise::detail {
namespace cuda {
namespace {

class cuda_backend final : public backend {
 public:
  /// The device is current. Without a stream of the caller's, it makes its own.
  cuda_backend(stridewise::device device, std::optional<cudaStream_t> callers_stream,
               std::shared_ptr<scratch_allocator> allocator)
      : backend(device, std::move(allocator)),
        scanner_(device.index()),
        sorter_(device.index()),
        own_stream_(callers_stream ? nullptr : create_stream(), cudaStreamDestroy),
        stream_(callers_stream.value_or(own_stream_.get())),
        pool_(device.index(), stream_),
        fault_(fault_record_of(device.index(), stream_, !callers_stream)) {}

  void* native() const override { return stream_; }

  void wait() override {
    const device_scope scope{device().index()};
    require(!is_capturing(stream_),
            "a queue cannot wait, or use pageable host memory, while its stream is "
            "captured into a graph");
    check(cudaStreamSynchronize(stream_), "running queued work");
  }

  fault take_fault() override {
    return fault_.on_host->kind == fault::none ? fault{} : std::exchange(*fault_.on_host, {});
  }

  void close() noexcept override {
    if (own_stream_) cudaStreamSynchronize(stream_);
  }

  memory_kind memory() const override { return memory_kind::cuda; }

  reach reach_of(address place) const override {
    if (place.kind == memory_kind::opencl) return reach::none;
    const device_scope scope{device().index()};
    const cudaPointerAttributes found = attributes_of(place.pointer());
    if (found.type == cudaMemoryTypeDevice) {
      return found.device == device().index() ? reach::direct : reach::none;
    }
    const bool mapped =
        found.type != cudaMemoryTypeUnregistered && found.devicePointer == place.pointer();
    return mapped ? reach::direct : reach::transfer;
  }

  std::shared_ptr<void> allocate(index_t bytes) override {
    const int index = device().index();
    const device_scope scope{index};
    const outside_capture relaxed;
    void* memory = nullptr;
    if (!allocated(cudaMalloc(&memory, bytes))) {
      pool_.trim();
      if (!allocated(cudaMalloc(&memory, bytes))) return nullptr;
    }
    // cudaFree waits for work on every stream, which is what makes early destruction safe.
    return {memory, [index](void* owned) {
              const device_scope scope{index};
              const outside_capture relaxed;
              cudaFree(owned);
            }};
  }

  scratch_allocator& pool() override { return pool_; }

  void transfer(address from, address to, index_t bytes) override {
    const device_scope scope{device().index()};
    wait();
    check(cudaMemcpyAsync(to.pointer(), from.pointer(), bytes, cudaMemcpyDefault, stream_),
          "copying between host and device");
    wait();
  }

  void copy(const copy_job& job) override {
    const device_scope scope{device().index()};
    cuda::copy(job, stream_);
  }

  void fill(const copy_job& job) override {
    const device_scope scope{device().index()};
    cuda::fill(job, stream_);
  }

  void gather(const gather_job& job) override {
    const device_scope scope{device().index()};
    cuda::gather(job, fault_.on_device, stream_);
  }

  index_t narrowest_accumulator() const override { return 4; }
  index_t pieces(const reduce_job& job) const override { return device_reducer::pieces(job); }

  void reduce(const reduce_job& job) override {
    const device_scope scope{device().index()};
    reducer_.reduce(job, stream_);
  }

  index_t scratch_bytes(const scan_job& job) const override {
    return device_scanner::scratch_bytes(job);
  }

  void scan(const scan_job& job, address scratch) override {
    const device_scope scope{device().index()};
    scanner_.scan(job, scratch.pointer(), stream_);
  }

  index_t scratch_bytes(const sort_job& job) const override { return sorter_.scratch_bytes(job); }

  void sort(const sort_job& job, address scratch) override {
    const device_scope scope{device().index()};
    sorter_.sort(job, scratch.pointer(), fault_.on_device, stream_);
  }

  sort_limits limits_of_sort(index_t element_size) const override {
    return device_sorter::limits(element_size);
  }

  void map(const pack_job& job) override {
    const device_scope scope{device().index()};
    cuda::map(job, stream_);
  }

  void map(const renumber_job& job) override {
    const device_scope scope{device().index()};
    cuda::map(job, stream_);
  }

 private:
  /// It waits for the default stream, so a plain `cudaMemcpy` before or after a call is in order.
  static cudaStream_t create_stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream), "creating a stream");
    return stream;
  }

  device_reducer reducer_;
  device_scanner scanner_;
  device_sorter sorter_;
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> own_stream_;
  cudaStream_t stream_;
  stream_pool pool_;
  fault_record fault_;
};

std::shared_ptr<backend> open_backend(device device, std::optional<cudaStream_t> stream,
                                      std::shared_ptr<scratch_allocator> allocator) {
  const device_scope scope{device.index()};
  const outside_capture relaxed;
  // Loading a kernel can wait for the device, so it happens here and not in a later call.
  load_copy_kernels();
  load_gather_kernels();
  load_map_kernels();
  return std::make_shared<cuda_backend>(device, stream, std::move(allocator));
}

int device_of([[maybe_unused]] cudaStream_t stream) {
  int index = 0;
#if CUDART_VERSION >= 12080
  // CUDA refuses the question during a capture, when the current device has to be the answer.
  if (!is_capturing(stream)) {
    check(cudaStreamGetDevice(stream, &index), "asking for a stream's device");
    return index;
  }
#endif
  check(cudaGetDevice(&index), "asking for the current device");
  return index;
}

class driver final : public platform {
 public:
  int device_count() const override {
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
    cudaGetLastError();
    return 0;
  }

  int gpu_count() const override { return device_count(); }

  std::string absence() const override {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    cudaGetLastError();
    int version = 0;
    cudaDriverGetVersion(&version);
    return version == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status);
  }

  std::string name(int index) const override { return properties(index).name; }

  device_limits limits(int index) const override {
    const cudaDeviceProp gpu = properties(index);
    const auto memory = static_cast<index_t>(gpu.totalGlobalMem);
    return {.max_dimensions = 3,
            .max_group_extent = {gpu.maxThreadsDim[0], gpu.maxThreadsDim[1], gpu.maxThreadsDim[2]},
            .max_group_size = gpu.maxThreadsPerBlock,
            .max_group_count = {gpu.maxGridSize[0], gpu.maxGridSize[1], gpu.maxGridSize[2]},
            .local_memory_bytes = static_cast<index_t>(gpu.sharedMemPerBlockOptin),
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
  static const cuda::driver instance;
  return instance;
}

}  // namespace stridewise::detail

namespace stridewise::cuda {

queue wrap(cudaStream_t stream, std::shared_ptr<scratch_allocator> allocator) {
  const device owner{detail::message("cuda:", detail::cuda::device_of(stream))};
  return queue{detail::cuda::open_backend(owner, stream, std::move(allocator))};
}

queue wrap(device owner, cudaStream_t stream, std::shared_ptr<scratch_allocator> allocator) {
  detail::require(owner.kind() == device_kind::cuda, "cuda::wrap: ", owner.id(),
                  " is not a CUDA device");
  const detail::cuda::device_scope scope{owner.index()};
  queue wrapped = wrap(stream, std::move(allocator));
  detail::require(wrapped.device() == owner, "cuda::wrap: the stream is on ", wrapped.device().id(),
                  ", not on ", owner.id());
  return wrapped;
}

}  // namespace stridewise::cuda
