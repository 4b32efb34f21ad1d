#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <stridewise/detail/layout.hpp>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

// The loader is opened at run time, so that programs start where there is none.

namespace stridewise::detail::opencl {

/// Whether the loader is installed.
bool has_loader();

/// The loader's functions that the library uses; the others are null. Throws `device_error` if
/// there is no loader.
const cl_icd_dispatch& cl();

/// Whether a status says that memory ran out.
bool lacks_memory(cl_int status);

/// Throws an `out_of_memory` or a `device_error` that says what failed, unless nothing did.
void check(cl_int status, const char* doing);
/// The same once work may have written something. That is always a `device_error`, since an
/// `out_of_memory` promises that nothing was.
void check_begun(cl_int status, const char* doing);

struct releaser {
  void operator()(cl_context object) const { cl().clReleaseContext(object); }
  void operator()(cl_command_queue object) const { cl().clReleaseCommandQueue(object); }
  void operator()(cl_mem object) const { cl().clReleaseMemObject(object); }
  void operator()(cl_program object) const { cl().clReleaseProgram(object); }
  void operator()(cl_kernel object) const { cl().clReleaseKernel(object); }
};

/// One reference to an object.
template <class Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, releaser>;

/// Calls a function whose last parameter receives its status.
template <class Function, class... Arguments>
auto create(const char* doing, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  owned<decltype(function(arguments..., &status))> made{function(arguments..., &status)};
  check(status, doing);
  return made;
}

/// The answer of a `clGet...Info` function. `T` is a scalar, a `std::string` or a `std::vector`.
template <class T, class Function, class... Arguments>
T ask(Function function, Arguments... arguments) {
  constexpr const char* doing = "asking for an object's properties";
  T answer{};
  if constexpr (std::is_scalar_v<T>) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
    check(function(arguments..., sizeof(T), static_cast<void*>(&answer), nullptr), doing);
  } else {
    std::size_t bytes = 0;
    check(function(arguments..., 0, nullptr, &bytes), doing);
    answer.resize(bytes / sizeof(typename T::value_type));
    if (bytes > 0)
      check(function(arguments..., bytes, static_cast<void*>(answer.data()), nullptr), doing);
    if constexpr (std::is_same_v<T, std::string>)
      answer.resize(std::char_traits<char>::length(answer.c_str()));
  }
  return answer;
}

template <class T>
T property(cl_mem buffer, cl_mem_info name) {
  return ask<T>(cl().clGetMemObjectInfo, buffer, name);
}

/// False for an image or a pipe.
inline bool is_buffer(cl_mem object) {
  return property<cl_mem_object_type>(object, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER;
}

/// Whether a buffer, or its parent, is the caller's host memory at an address that kernels' wide
/// loads do not allow.
inline bool uses_unaligned_host_memory(cl_mem buffer) {
  if (cl_mem parent = property<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT)) buffer = parent;
  return (property<cl_mem_flags>(buffer, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0 &&
         address_of(property<void*>(buffer, CL_MEM_HOST_PTR)).bits() % 16 != 0;
}

inline cl_mem buffer_of(address place) { return static_cast<cl_mem>(place.base); }

}  // namespace stridewise::detail::opencl
