#include "core/host/heap.hpp"
#include "cuda/backend.hpp"
#include "cuda/driver.hpp"
#include "cuda/runtime.hpp"

#include <stridewise/cuda.hpp>

#include <utility>

namespace stridewise::cuda {

queue wrap(cudaStream_t stream, std::shared_ptr<scratch_allocator> allocator) {
  const device owner{detail::message("cuda:", detail::cuda::device_of(stream))};
  return queue{detail::guarding_heap("cuda::wrap", [&] {
    return detail::cuda::open_backend(owner, stream, std::move(allocator));
  })};
}

queue wrap(device owner, cudaStream_t stream, std::shared_ptr<scratch_allocator> allocator) {
  detail::require(owner.kind() == device_kind::cuda, "cuda::wrap: ", owner.id(),
                  " is not a CUDA device");
  const detail::cuda::device_scope scope{owner.index(), nullptr};
  queue wrapped = wrap(stream, std::move(allocator));
  detail::require(wrapped.device() == owner, "cuda::wrap: the stream is on ", wrapped.device().id(),
                  ", not on ", owner.id());
  return wrapped;
}

bool is_capturing(const queue& q) {
  cudaStream_t stream = native(q);
  const detail::cuda::device_scope scope{q.device().index(), stream};
  return detail::cuda::is_capturing(stream);
}

void assert_on_fault(queue& q, bool asserts) {
  detail::require(q.device().kind() == device_kind::cuda, "cuda::assert_on_fault: the queue is on ",
                  q.device().id(), ", not on a CUDA device");
  detail::cuda::assert_on_fault(*detail::backend_of(q), asserts);
}

}  // namespace stridewise::cuda
