// What a file from nvcc needs in order to link against a build without CUDA.

#include <stridewise/detail/device_scope.hpp>
#include <stridewise/detail/require.hpp>

namespace stridewise::detail::cuda {

device_scope::device_scope(int device) : pushed_(false) {
  refuse("there is no cuda:", device, ": this build has no CUDA");
}

device_scope::device_scope(int device, CUstream_st* /*stream*/) : device_scope(device) {}

device_scope::~device_scope() { static_cast<void>(pushed_); }

}  // namespace stridewise::detail::cuda
