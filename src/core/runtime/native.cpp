#include "core/runtime/backend.hpp"

#include <stridewise/cuda.hpp>
#include <stridewise/detail/require.hpp>

namespace stridewise {

CUstream_st* cuda::native(const queue& q) {
  detail::require(q.device().kind() == device_kind::cuda, "cuda::native: the queue is on ",
                  q.device().id(), ", not on a CUDA device");
  return static_cast<CUstream_st*>(detail::backend_of(q)->native());
}

}  // namespace stridewise
