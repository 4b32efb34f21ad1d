#include "opencl/backend.hpp"

#include "core/host/heap.hpp"
#include "core/runtime/backend.hpp"
#include "core/runtime/platform.hpp"
#include "opencl/jobs.hpp"
#include "opencl/runtime/buffer_pool.hpp"
#include "opencl/runtime/stream.hpp"
#include "opencl/select.hpp"
#include "opencl/sort.hpp"

#include <stridewise/opencl/interop.hpp>

#include <algorithm>
#include <utility>

namespace stridewise::detail {
namespace opencl {
namespace {

class opencl_backend final : public backend {
 public:
  opencl_backend(stridewise::device device, std::shared_ptr<context> owner,
                 owned<cl_command_queue> queue, bool is_callers,
                 std::shared_ptr<scratch_allocator> allocator)
      : backend(device, std::move(allocator)),
        owner_(std::move(owner)),
        stream_(*owner_, std::move(queue)),
        pool_(*owner_, stream_.queue()),
        is_callers_(is_callers) {}

  /// A sorter may have used the queue since it was closed.
  ~opencl_backend() override { close(); }

  const std::shared_ptr<context>& owner() const { return owner_; }

  void* native() const override { return stream_.queue(); }
  void wait() override { check_begun(cl().clFinish(stream_.queue()), "running queued work"); }
  fault_report take_fault() override { return stream_.take_fault(); }
  void close() noexcept override {
    if (!is_callers_ && !is_lost_in_fork()) cl().clFinish(stream_.queue());
  }

  memory_kind memory() const override { return memory_kind::opencl; }

  reach reach_of(address place) const override {
    if (place.kind == memory_kind::cuda) return reach::none;
    if (place.kind != memory_kind::opencl) return reach::transfer;
    return owner_->owns(buffer_of(place)) ? reach::direct : reach::none;
  }

  bool can_read(address place) const override {
    return (property<cl_mem_flags>(buffer_of(place), CL_MEM_FLAGS) & CL_MEM_WRITE_ONLY) == 0;
  }

  std::shared_ptr<void> allocate(index_t bytes) override { return pool_.create(bytes); }

  scratch_allocator& pool() override { return pool_; }

  void check_scratch(const char* call, address start, index_t bytes) const override {
    constexpr const char* returned = ": the scratch allocator returned ";
    cl_mem buffer = buffer_of(start);
    require(is_buffer(buffer), call, returned, "an image or a pipe, but must return a buffer");
    require(owner_->owns(buffer), call, returned, "a buffer of another context than the queue's");
    const auto flags = property<cl_mem_flags>(buffer, CL_MEM_FLAGS);
    require((flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) == 0, call, returned,
            "a buffer that is not CL_MEM_READ_WRITE");
    require(!uses_unaligned_host_memory(buffer), call, returned,
            "a buffer on host memory that is not aligned to 16 bytes");
    const auto size = property<std::size_t>(buffer, CL_MEM_SIZE);
    require(std::cmp_greater_equal(size, bytes), call, returned, "a buffer of ", size,
            " bytes when asked for ", bytes);
  }

  void queue_together(const std::function<void()>& jobs) override { stream_.queue_together(jobs); }

  void transfer(address from, address to, index_t bytes) override {
    check(to.kind == memory_kind::opencl
              ? cl().clEnqueueWriteBuffer(stream_.queue(), buffer_of(to), CL_TRUE, to.offset, bytes,
                                          from.pointer(), 0, nullptr, nullptr)
              : cl().clEnqueueReadBuffer(stream_.queue(), buffer_of(from), CL_TRUE, from.offset,
                                         bytes, to.pointer(), 0, nullptr, nullptr),
          "copying between host and device");
    wait();
  }

  index_t scratch_bytes(any_job job) const override {
    return visit_for_scratch(job,
                             [&](const auto& own) { return opencl::scratch_bytes(stream_, own); });
  }
  void run(any_job job, address scratch) override {
    stream_.queue_together(
        [&] { std::visit([&](const auto* own) { opencl::run(stream_, *own, scratch); }, job); });
  }

  index_t narrowest_accumulator() const override { return 4; }
  sort_limits limits_of_sort(index_t element_size) const override {
    return opencl::limits_of_sort(stream_, element_size);
  }
  select_limits limits_of_select(const selection_size& size) const override {
    return opencl::limits_of_select(stream_, size);
  }

 private:
  std::shared_ptr<context> owner_;
  /// Asking what a job needs builds its kernels.
  mutable stream stream_;
  buffer_pool pool_;
  bool is_callers_;
};

class loader final : public platform {
 public:
  int device_count() const override { return static_cast<int>(usable_devices().size()); }
  int gpu_count() const override {
    return static_cast<int>(std::ranges::count_if(usable_devices(), &device_facts::is_gpu));
  }
  std::string absence() const override { return why_no_devices(); }
  std::string obstacle(int /*index*/) const override {
    return is_lost_in_fork() ? why_lost_in_fork : "";
  }
  std::string name(int index) const override { return usable_devices().at(index).name; }
  device_limits limits(int index) const override { return usable_devices().at(index).limits; }

  address host_alias(address place) const override {
    void* const host =
        place.kind == memory_kind::opencl ? host_memory_of(buffer_of(place)) : nullptr;
    return host == nullptr ? place : address_of(host) + place.offset;
  }

  std::shared_ptr<backend> open(device device,
                                std::shared_ptr<scratch_allocator> allocator) const override {
    const std::shared_ptr<context> owner = context::own(device.index());
    return std::make_shared<opencl_backend>(device, owner, owner->create_queue(), false,
                                            std::move(allocator));
  }
};

const opencl_backend& opencl_backend_of(const char* call, const queue& q) {
  require(q.device().kind() == device_kind::opencl, call, ": the queue is on ", q.device().id(),
          ", not on an OpenCL device");
  return static_cast<const opencl_backend&>(*backend_of(q));
}

std::shared_ptr<backend> adopt(cl_command_queue handle,
                               std::shared_ptr<scratch_allocator> allocator) {
  require(handle != nullptr, "opencl::wrap: the queue is null");
  const auto property = [&]<class T>(cl_command_queue_info name, T) {
    return ask<T>(cl().clGetCommandQueueInfo, handle, name);
  };
  require((property(CL_QUEUE_PROPERTIES, cl_command_queue_properties{}) &
           CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
          "opencl::wrap: the queue is out of order; create it without "
          "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
  cl_device_id id = property(CL_QUEUE_DEVICE, cl_device_id{});
  const device named{message("opencl:", number_of(id))};
  std::shared_ptr<context> owner = context::of(property(CL_QUEUE_CONTEXT, cl_context{}), id);
  check(cl().clRetainCommandQueue(handle), "retaining a queue");
  owned<cl_command_queue> kept{handle};
  return std::make_shared<opencl_backend>(named, std::move(owner), std::move(kept), true,
                                          std::move(allocator));
}

}  // namespace

const std::shared_ptr<context>& context_of(const char* call, const queue& q) {
  return opencl_backend_of(call, q).owner();
}

}  // namespace opencl

const platform& opencl_platform() {
  static const opencl::loader instance;
  return instance;
}

}  // namespace stridewise::detail

namespace stridewise::opencl {

queue wrap(cl_command_queue native_queue, std::shared_ptr<scratch_allocator> allocator) {
  return queue{detail::guarding_heap(
      "opencl::wrap", [&] { return detail::opencl::adopt(native_queue, std::move(allocator)); })};
}

cl_command_queue native(const queue& q) {
  return static_cast<cl_command_queue>(
      detail::opencl::opencl_backend_of("opencl::native", q).native());
}

}  // namespace stridewise::opencl
