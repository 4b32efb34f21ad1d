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

/// Whether this process was forked from one that had opened the loader. A driver's threads do not
/// survive that, and it would wait for them for ever.
bool is_lost_in_fork();
inline constexpr const char* why_lost_in_fork =
    "this process was forked after OpenCL had started, which drivers do not survive; spawn it "
    "instead";

/// The loader's functions that the library uses; the others are null. Throws `device_error` if
/// there is no loader, or if it is lost.
const cl_icd_dispatch& cl();

/// Whether a status says that memory ran out.
bool lacks_memory(cl_int status);

/// Throws an `out_of_memory` or a `device_error` that says what failed, unless nothing did.
void check(cl_int status, const char* doing);
/// The same once work may have written something. That is always a `device_error`, since an
/// `out_of_memory` promises that nothing was.
void check_begun(cl_int status, const char* doing);

struct releaser {
  template <class Handle>
  void operator()(Handle object) const {
    if (!is_lost_in_fork()) release(object);
  }

 private:
  static void release(cl_context object) { cl().clReleaseContext(object); }
  static void release(cl_command_queue object) { cl().clReleaseCommandQueue(object); }
  static void release(cl_mem object) { cl().clReleaseMemObject(object); }
  static void release(cl_program object) { cl().clReleaseProgram(object); }
  static void release(cl_kernel object) { cl().clReleaseKernel(object); }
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

/// The caller's memory that a buffer was made on, or else null.
inline void* host_memory_of(cl_mem buffer) {
  const bool has_any = (property<cl_mem_flags>(buffer, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0;
  return has_any ? property<void*>(buffer, CL_MEM_HOST_PTR) : nullptr;
}

/// Whether a buffer, or its parent, is the caller's host memory at an address that kernels' wide
/// loads do not allow.
inline bool uses_unaligned_host_memory(cl_mem buffer) {
  if (cl_mem parent = property<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT)) buffer = parent;
  return address_of(host_memory_of(buffer)).bits() % 16 != 0;
}

inline cl_mem buffer_of(address place) { return static_cast<cl_mem>(place.base); }

}  // namespace stridewise::detail::opencl
