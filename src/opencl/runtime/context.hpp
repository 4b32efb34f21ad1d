#pragma once

#include "opencl/compile/build.hpp"
#include "opencl/runtime/api.hpp"
#include "opencl/runtime/devices.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace stridewise::detail::opencl {

/// One device of one OpenCL context, and the programs built for it. Queues on any threads share it.
class context {
 public:
  /// The library's own for a device. It lasts as long as the process.
  static std::shared_ptr<context> own(int device_number);
  /// The caller's. It lasts as long as a queue or a program uses it.
  static std::shared_ptr<context> of(cl_context handle, cl_device_id device);

  context(cl_context handle, cl_device_id device);

  cl_context handle() const { return handle_.get(); }
  const device_facts& device() const { return device_; }

  owned<cl_command_queue> create_queue() const;
  /// Null if there is not enough memory.
  owned<cl_mem> create_buffer(index_t bytes) const;
  bool owns(cl_mem buffer) const;

  /// As `load_or_compile`, but only once. The program lasts as long as this object.
  const built_program& program(const std::string& source, const std::string& options);
  /// The same for a file in `kernels`.
  const built_program& library_program(std::string_view file, const std::string& options);

 private:
  /// Calls `source` only if it has no program of this name and options.
  template <class Source>
  const built_program& kept(std::string_view name, const std::string& options,
                            const Source& source);

  owned<cl_context> handle_;
  device_facts device_;
  owned<cl_command_queue> housekeeping_;
  std::mutex programs_mutex_;
  std::map<std::string, built_program> programs_;
};

}  // namespace stridewise::detail::opencl
