#pragma once

#include <stridewise/config.hpp>
#include <stridewise/nd_range.hpp>
#include <stridewise/queue.hpp>

#include <memory>

#ifdef __CUDACC__
#include <stridewise/detail/cuda_launch.hpp>
#include <stridewise/global_index.hpp>
#endif

struct CUstream_st;  // A cudaStream_t points to one.

namespace stridewise::cuda {

/// A queue that runs on the caller's stream, and in its context. The stream must last as long as
/// calls are made. Present in a build with the CUDA back end, which defines `STRIDEWISE_HAS_CUDA`.
queue wrap(CUstream_st* stream, std::shared_ptr<scratch_allocator> allocator = {});

/// The same on a given device. Each device has its own default stream, so that one does not say.
/// Throws `argument_error` if the stream is another device's.
queue wrap(device owner, CUstream_st* stream, std::shared_ptr<scratch_allocator> allocator = {});

/// The stream of a CUDA queue. Throws `argument_error` for any other queue.
CUstream_st* native(const queue& q);

/// Whether that stream is being captured into a graph. It needs the CUDA back end, as does the
/// next.
bool is_capturing(const queue& q);

/// Whether a bad index or segment offset in the calls that follow fails a device-side assertion,
/// for a graph whose replays nobody will `wait()` for. That ends all use of the context.
void assert_on_fault(queue& q, bool asserts);

#ifdef __CUDACC__

/// Queues `kernel` for each work-item of `range`. Arguments convert as in a call, and an `array` to
/// its view. Throws as `check` does, against the kernel's limits too, and throws `argument_error`
/// for a view that the device cannot reach.
template <class... Parameters, class... Arguments>
void launch(queue& q, void (*kernel)(Parameters...), const nd_range& range,
            Arguments&&... arguments) {
  static_assert(sizeof...(Arguments) == sizeof...(Parameters),
                "give one argument for each parameter of the kernel");
  detail::require(q.device().kind() == device_kind::cuda, "cuda::launch: the queue is on ",
                  q.device().id(), ", not on a CUDA device");
  if constexpr (sizeof...(Arguments) == sizeof...(Parameters)) {
    detail::cuda::launch<Parameters...>(
        q, native(q), kernel, range,
        detail::cuda::as_parameter<Parameters>(std::forward<Arguments>(arguments))...);
  }
}

#endif

}  // namespace stridewise::cuda
