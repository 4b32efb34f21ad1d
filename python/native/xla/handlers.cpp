// The handlers by which XLA runs the operators of `_operators/table.py`. They use no Python.

#include "../bindings.hpp"
#include "calls.hpp"

#include <stridewise/cuda.hpp>
#include <stridewise/error.hpp>

#include <cstddef>
#include <exception>
#include <memory>

namespace stridewise::python {
namespace {

/// `open()` returns the queue.
template <class Open>
ffi::Error run_on(const Open& open, const ffi::RemainingArgs& arrays,
                  const ffi::RemainingRets& results, const ffi::Dictionary& options) {
  try {
    queue q = open();
    run(q, xla_call{arrays, results, options});
    return ffi::Error::Success();
  } catch (const index_error& problem) {
    return {ffi::ErrorCode::kOutOfRange, problem.what()};
  } catch (const argument_error& problem) {
    return {ffi::ErrorCode::kInvalidArgument, problem.what()};
  } catch (const out_of_memory& problem) {
    return {ffi::ErrorCode::kResourceExhausted, problem.what()};
  } catch (const std::exception& problem) {
    return ffi::Error::Internal(problem.what());
  }
}

ffi::Error run_on_cpu(ffi::RemainingArgs arrays, ffi::RemainingRets results,
                      ffi::Dictionary options) {
  return run_on([] { return queue{device{"cpu"}}; }, arrays, results, options);
}

XLA_FFI_DEFINE_HANDLER(cpu_handler, run_on_cpu,
                       ffi::Ffi::Bind().RemainingArgs().RemainingRets().Attrs());

#ifdef STRIDEWISE_HAS_CUDA

/// XLA takes the memory back when the handler returns, and reuses it in the order of the stream.
class xla_allocator final : public scratch_allocator {
 public:
  explicit xla_allocator(ffi::ScratchAllocator& scratch) : scratch_(&scratch) {}

  void* allocate(std::size_t bytes) override {
    return scratch_->Allocate(bytes, alignof(std::max_align_t)).value_or(nullptr);
  }
  void deallocate(void* /*memory*/, std::size_t /*bytes*/) noexcept override {}

 private:
  ffi::ScratchAllocator* scratch_;
};

ffi::Error run_on_gpu(CUstream_st* stream, ffi::ScratchAllocator scratch, ffi::RemainingArgs arrays,
                      ffi::RemainingRets results, ffi::Dictionary options) {
  const auto open = [&] {
    queue q = cuda::wrap(stream, std::make_shared<xla_allocator>(scratch));
    cuda::assert_on_fault(q, true);
    return q;
  };
  return run_on(open, arrays, results, options);
}

XLA_FFI_DEFINE_HANDLER(gpu_handler, run_on_gpu,
                       ffi::Ffi::Bind()
                           .Ctx<ffi::PlatformStream<CUstream_st*>>()
                           .Ctx<ffi::ScratchAllocator>()
                           .RemainingArgs()
                           .RemainingRets()
                           .Attrs());
#endif

}  // namespace

void add_xla_handlers(const nb::dict& handlers) {
  handlers["cpu"] = nb::capsule{reinterpret_cast<void*>(cpu_handler)};
#ifdef STRIDEWISE_HAS_CUDA
  handlers["CUDA"] = nb::capsule{reinterpret_cast<void*>(gpu_handler)};
#endif
}

}  // namespace stridewise::python
