#include <stridewise/opencl/interop.hpp>

#include "core/layout/queries.hpp"
#include "core/runtime/checks.hpp"
#include "opencl/runtime/api.hpp"

#include <algorithm>
#include <cstdint>

namespace stridewise {
namespace detail::opencl {
namespace {

constexpr const char* call = "opencl::view_of";

void check_bounds(const any_const_view& view, index_t byte_offset, index_t size) {
  require(0 <= byte_offset && byte_offset <= size, call, ": byte_offset is ", byte_offset,
          " but the buffer has ", size, " bytes");
  if (view.empty()) return;
  const auto refuse_span = [&](const auto&... parts) {
    refuse(call, ": elements of ", view.element_size(), " bytes with shape ",
           describe_shape(layout_of(view)), " and byte strides ", describe_strides(layout_of(view)),
           " span ", parts..., ", but the buffer has ", size);
  };
  if (!fits_address_space(view)) refuse_span("more than 2^60 bytes");
  index_t begin = byte_offset;
  index_t end = byte_offset + view.element_size();
  for (int axis = 0; axis < view.rank(); ++axis) {
    const index_t reach = (view.extent(axis) - 1) * view.byte_stride(axis);
    (reach < 0 ? begin : end) += reach;
  }
  if (begin < 0 || end > size) refuse_span("bytes [", begin, ", ", end, ")");
}

}  // namespace

any_layout place(cl_mem buffer, index_t byte_offset, any_layout shape, index_t element_size,
                 bool written) {
  require(buffer != nullptr, call, ": buffer is null");
  require(is_buffer(buffer), call, ": buffer is an image or a pipe, but must be a buffer");
  const auto flags = property<cl_mem_flags>(buffer, CL_MEM_FLAGS);
  require(!written || (flags & CL_MEM_READ_ONLY) == 0, call,
          ": buffer is CL_MEM_READ_ONLY, so the view's elements must be const");
  require(written || (flags & CL_MEM_WRITE_ONLY) == 0, call,
          ": buffer is CL_MEM_WRITE_ONLY, so a view of const elements could not be used");
  require(!uses_unaligned_host_memory(buffer), call,
          ": buffer uses host memory that is not aligned to 16 bytes; start it at an aligned "
          "address, and give the rest as byte_offset");
  check_bounds({shape, {dtype::opaque, element_size}}, byte_offset,
               static_cast<index_t>(property<std::size_t>(buffer, CL_MEM_SIZE)));

  // Only within one buffer can overlap be seen.
  if (cl_mem parent = property<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    byte_offset += static_cast<index_t>(property<std::size_t>(buffer, CL_MEM_OFFSET));
    buffer = parent;
  }
  shape.origin = address_of(buffer, memory_kind::opencl) + byte_offset;
  return shape;
}

}  // namespace detail::opencl

opencl::buffer_position opencl::native(const any_const_view& view) {
  detail::require(view.memory() == memory_kind::opencl,
                  "opencl::native: the view is not of an OpenCL buffer");
  const detail::address& origin = detail::layout_of(view).origin;
  return {detail::opencl::buffer_of(origin), origin.offset};
}

}  // namespace stridewise
