#include "queue.hpp"

#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>
#include <stridewise/array.hpp>
#include <stridewise/cuda.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>

namespace stridewise::python {
namespace {

/// Takes scratch from a framework. Its allocator reuses a freed block only in the order of the
/// stream that it was taken on, which is all that `scratch_allocator` asks.
class framework_allocator final : public scratch_allocator {
 public:
  /// `scratch(n)` returns the owner and the address of n new bytes.
  explicit framework_allocator(nb::callable scratch) : scratch_(std::move(scratch)) {}

  void* allocate(std::size_t bytes) override {
    const with_gil held;
    const nb::object block = ask(scratch_, bytes);
    void* const memory = pointer_from<void>(block[1]);
    lent_[memory] = block[0];
    return memory;
  }

  void deallocate(void* memory, std::size_t /*bytes*/) noexcept override {
    const with_gil held;
    lent_.erase(memory);
  }

 private:
  nb::callable scratch_;
  std::map<void*, nb::object> lent_;
};

/// Of each queue's largest call. The GIL guards it.
index_t bytes_of_kept_calls = 0;
constexpr index_t most_bytes_of_kept_calls = 4 * large_call_bytes;

#ifdef STRIDEWISE_HAS_CUDA
using cuda::assert_on_fault;
using cuda::is_capturing;
using cuda::wrap;
#else
// No runner is on a stream.
void assert_on_fault(queue& /*q*/, bool /*asserts*/) {}
bool is_capturing(const queue& /*q*/) { return false; }
queue wrap(device gpu, CUstream_st* /*stream*/, const std::shared_ptr<scratch_allocator>& /*own*/) {
  throw argument_error(gpu.id() + " has no streams");
}
#endif

std::unique_ptr<runner> stream_queue(device gpu, nb::handle stream, nb::callable scratch) {
  const auto allocator = std::make_shared<framework_allocator>(std::move(scratch));
  auto* const native = pointer_from<CUstream_st>(stream);
  const without_gil released;
  return std::make_unique<runner>(wrap(gpu, native, allocator), allocator);
}

}  // namespace

runner::runner(queue wrapped, std::shared_ptr<scratch_allocator> frameworks)
    : place_(wrapped.device()), queue_(std::move(wrapped)), frameworks_(std::move(frameworks)) {}

runner::~runner() { bytes_of_kept_calls -= largest_call_; }

queue& runner::opened() { return queue_ ? *queue_ : queue_.emplace(place_); }

bool runner::can_wait() { return waits() || !is_capturing(opened()); }

void runner::run(const std::function<void(queue&)>& work, reporting faults) {
  const without_gil released;
  queue& own = opened();
  const bool is_awaited = awaits(faults);
  if (!waits()) assert_on_fault(own, faults != reporting::by_wait && !is_awaited);
  work(own);
  if (is_awaited) own.wait();
}

held_view runner::empty(const integer_list& shape, element_format format) {
  const index_t bytes = any_view{nullptr, format, shape}.size() * format.size();
  const without_gil released;
  if (waits()) {
    const auto memory = std::make_shared<array<std::byte>>(opened(), bytes);
    return {any_view{*memory}.as(format).reshaped(shape), memory};
  }
  if (bytes == 0) return {{nullptr, format, shape}, nullptr};
  const auto give_back = [from = frameworks_, bytes](void* own) { from->deallocate(own, bytes); };
  const std::shared_ptr<void> memory{frameworks_->allocate(bytes), give_back};
  return {{memory.get(), format, shape}, memory};
}

void runner::limit_scratch(index_t bytes) noexcept {
  if (!waits() || bytes <= largest_call_) return;
  bytes_of_kept_calls += bytes - std::exchange(largest_call_, bytes);
  if (bytes <= large_call_bytes && bytes_of_kept_calls <= most_bytes_of_kept_calls) return;
  bytes_of_kept_calls -= std::exchange(largest_call_, 0);
  const without_gil released;
  queue_.reset();
}

void bind_queues(nb::module_& module) {
  nb::enum_<reporting>(module, "Reporting").value("by_assertion", reporting::by_assertion);
  nb::class_<runner>(module, "Queue")
      .def(nb::init<device>())
      .def("empty", [](runner& self, const integer_list& shape,
                       nb::handle format) { return self.empty(shape, format_from(format)); })
      .def_prop_ro("stream", [](runner& self) {
        const without_gil released;
        return reinterpret_cast<std::uintptr_t>(cuda::native(self.opened()));
      });
  module.def("stream_queue", stream_queue);
}

}  // namespace stridewise::python
