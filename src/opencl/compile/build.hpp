#pragma once

#include "opencl/runtime/api.hpp"
#include "opencl/runtime/devices.hpp"

#include <string>

namespace stridewise::detail::opencl {

struct built_program {
  owned<cl_program> handle;
  /// If not, it came from a binary, and the driver need not describe its kernels' parameters.
  bool is_from_source = false;
};

/// Throws an `argument_error` with the compiler's log.
built_program compile(cl_context context, const device_facts& device, const std::string& source,
                      const std::string& options);

/// The same, unless the disk cache has the program.
built_program load_or_compile(cl_context context, const device_facts& device,
                              const std::string& source, const std::string& options);

}  // namespace stridewise::detail::opencl
