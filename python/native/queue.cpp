#include "queue.hpp"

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

runner own_queue(device place) {
  const without_gil released;
  return {queue{place}};
}

runner stream_queue(device gpu, [[maybe_unused]] nb::handle stream, nb::callable scratch) {
  const auto allocator = std::make_shared<framework_allocator>(std::move(scratch));
#ifdef STRIDEWISE_HAS_CUDA
  auto* const native = pointer_from<CUstream_st>(stream);
  const without_gil released;
  return {cuda::wrap(gpu, native, allocator), false};
#else
  throw argument_error(gpu.id() + " has no streams");
#endif
}

}  // namespace

held_view runner::empty(const integer_list& shape, element_format format) {
  const any_view model{nullptr, format, shape};
  const without_gil released;
  const auto memory = std::make_shared<array<std::byte>>(queue, model.size() * format.size());
  return {any_view{*memory}.as(format).reshaped(shape), memory};
}

void bind_queues(nb::module_& module) {
  nb::class_<runner>(module, "Queue")
      .def("empty", [](runner& self, const integer_list& shape,
                       nb::handle format) { return self.empty(shape, format_from(format)); })
      .def_prop_ro("stream", [](const runner& self) {
        return reinterpret_cast<std::uintptr_t>(cuda::native(self.queue));
      });
  module.def("own_queue", own_queue);
  module.def("stream_queue", stream_queue);
}

}  // namespace stridewise::python
