#include "cuda/backend.hpp"

#include "cuda/driver.hpp"
#include "cuda/faults.hpp"
#include "cuda/memory.hpp"
#include "cuda/runners.hpp"
#include "cuda/runtime.hpp"
#include "cuda/select.hpp"
#include "cuda/sort.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <map>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace stridewise::detail::cuda {
namespace {

struct stream_deleter {
  int device;

  void operator()(cudaStream_t stream) const {
    const device_scope scope{device};
    cudaStreamDestroy(stream);
  }
};

/// What a queue needs in a context.
struct context_state {
  context_state(context_id context, int device, cudaStream_t stream)
      : kernels(runners_in(context, device)), faults(device, stream) {}

  std::shared_ptr<const runners> kernels;
  fault_log faults;
};

/// What a graph allocates has only an address until the graph runs, and CUDA takes that for the
/// host's. But the host cannot read it.
bool is_only_reserved(void* place) {
  int ends[2];
  require<device_error>(pipe2(ends, O_CLOEXEC) == 0, "cannot open a pipe to examine a pointer");
  const bool is_unreadable = write(ends[1], place, 1) < 0 && errno == EFAULT;
  for (const int end : ends) close(end);
  return is_unreadable;
}

class cuda_backend final : public backend {
 public:
  /// The stream's context is current.
  cuda_backend(stridewise::device device, std::optional<cudaStream_t> callers_stream,
               std::shared_ptr<scratch_allocator> allocator)
      : backend(device, std::move(allocator)),
        own_stream_(callers_stream ? nullptr : create_stream(), {device.index()}),
        stream_(callers_stream.value_or(own_stream_.get())),
        pool_(make_scratch_pool(device.index(), stream_)) {
    // After a reset of the device, it takes a call of the runtime to start its context again.
    attributes_of(this);
    in_context([](const context_state& /*loaded*/) {});
  }

  /// A sorter may have used the queue since it was closed.
  ~cuda_backend() override {
    close();
    if (!own_stream_) return;
    for (auto& [id, own] : contexts_) own.faults.end_of_stream();
  }

  void assert_on_fault(bool asserts) { asserts_ = asserts; }

  void* native() const override {
    is_known_outside_ = true;
    return stream_;
  }

  void wait() override {
    const device_scope scope = enter();
    require(!is_capturing(stream_),
            "a queue cannot wait, or use pageable host memory, while its stream is "
            "captured into a graph");
    check(cudaStreamSynchronize(stream_), "running queued work");
  }

  fault_report take_fault() override {
    return in_context([&](const context_state& own) { return own.faults.take(is_known_outside_); });
  }

  void close() noexcept override {
    if (!own_stream_) return;
    const device_scope scope{device().index()};
    cudaStreamSynchronize(stream_);
  }

  memory_kind memory() const override { return memory_kind::cuda; }

  reach reach_of(address place) const override {
    if (place.kind == memory_kind::opencl) return reach::none;
    const device_scope scope = enter();
    const cudaPointerAttributes found = attributes_of(place.pointer());
    if (found.type == cudaMemoryTypeDevice) {
      return found.device == device().index() ? reach::direct : reach::none;
    }
    const bool mapped = found.type == cudaMemoryTypeUnregistered
                            ? is_capturing(stream_) && is_only_reserved(place.pointer())
                            : found.devicePointer == place.pointer();
    return mapped ? reach::direct : reach::transfer;
  }

  bool can_share(address place) const override {
    const device_scope scope = enter();
    return is_shareable(place.pointer());
  }

  std::shared_ptr<void> make_current() const override {
    return std::make_shared<device_scope>(device().index(), stream_);
  }

  std::shared_ptr<void> allocate(index_t bytes) override {
    const device_scope scope = enter();
    if (std::shared_ptr<void> block = allocate_block(device().index(), bytes)) return block;
    const outside_capture relaxed;
    pool_->trim();
    return allocate_block(device().index(), bytes);
  }

  scratch_allocator& pool() override { return *pool_; }

  void transfer(address from, address to, index_t bytes) override {
    const device_scope scope = enter();
    wait();
    check(cudaMemcpyAsync(to.pointer(), from.pointer(), bytes, cudaMemcpyDefault, stream_),
          "copying between host and device");
    wait();
  }

  index_t scratch_bytes(any_job job) const override {
    return in_context([&](const context_state& state) {
      return visit_for_scratch(
          job, [&](const auto& own) { return state.kernels->of(own).scratch_bytes(own); });
    });
  }

  void run(any_job job, address scratch) override {
    in_context([&](const context_state& state) {
      const destination on{stream_, &state.faults, asserts_};
      std::visit([&](const auto* own) { state.kernels->of(*own).run(*own, scratch, on); }, job);
    });
  }

  index_t narrowest_accumulator() const override { return 4; }
  sort_limits limits_of_sort(index_t element_size) const override {
    return cuda::limits_of_sort(element_size);
  }
  select_limits limits_of_select(const selection_size& size) const override {
    return cuda::limits_of_select(size);
  }

 private:
  /// It waits for the default stream, so a plain `cudaMemcpy` before or after a call is in order.
  static cudaStream_t create_stream() {
    cudaStream_t stream = nullptr;
    check_setup(cudaStreamCreate(&stream), "creating a stream");
    return stream;
  }

  device_scope enter() const { return {device().index(), stream_}; }

  /// Calls `work(state)` in the stream's context. That of a default stream can change between
  /// calls.
  template <class Work>
  std::invoke_result_t<Work, const context_state&> in_context(const Work& work) const {
    const device_scope scope = enter();
    const context_id id = id_of_current_context();
    auto known = contexts_.find(id);
    if (known == contexts_.end()) {
      const outside_capture relaxed;
      known = contexts_.try_emplace(id, id, device().index(), stream_).first;
    }
    return work(known->second);
  }

  std::unique_ptr<CUstream_st, stream_deleter> own_stream_;
  cudaStream_t stream_;
  std::unique_ptr<scratch_pool> pool_;
  mutable std::map<context_id, context_state> contexts_;
  mutable std::atomic<bool> is_known_outside_ = own_stream_ == nullptr;
  bool asserts_ = false;
};

}  // namespace

std::shared_ptr<backend> open_backend(device device, std::optional<cudaStream_t> stream,
                                      std::shared_ptr<scratch_allocator> allocator) {
  const device_scope scope =
      stream ? device_scope{device.index(), *stream} : device_scope{device.index()};
  const outside_capture relaxed;
  return std::make_shared<cuda_backend>(device, stream, std::move(allocator));
}

void assert_on_fault(backend& device, bool asserts) {
  static_cast<cuda_backend&>(device).assert_on_fault(asserts);
}

}  // namespace stridewise::detail::cuda
