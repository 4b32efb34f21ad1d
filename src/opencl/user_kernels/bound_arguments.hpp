#pragma once

#include "opencl/user_kernels/signature.hpp"

#include <stridewise/opencl/launch.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace stridewise::detail::opencl {

/// A user's arguments, checked against a kernel's parameters and put as the driver takes them.
class bound_arguments {
 public:
  /// If the launch is folded, `range` fills the first parameter, and messages do not count it.
  bound_arguments(const queue& q, const signature& kernel,
                  std::span<const kernel_argument> arguments, std::span<const index_t> range);

  index_t local_memory_bytes() const { return local_memory_bytes_; }
  /// What counts towards `CL_DEVICE_MAX_PARAMETER_SIZE`.
  index_t bytes() const;

  void set_on(cl_kernel handle) const;

 private:
  /// The arguments of one call of `clSetKernelArg`.
  struct slot {
    int position;
    std::size_t size;
    /// Empty for local memory.
    std::string bytes;
  };

  void bind(int position, const plain_value& value);
  void bind(int position, const any_view& view) { bind_view(position, view, false); }
  void bind(int position, const any_const_view& view) { bind_view(position, view, true); }
  void bind(int position, cl_mem buffer);
  void bind(int position, stridewise::opencl::local_memory memory);
  void bind_view(int position, const any_const_view& view, bool read_only);

  void push(int position, const void* bytes, std::size_t size);
  void push(int position, cl_mem buffer);

  /// Positions count from 1.
  const parameter& wanted(int position) const { return parameters_[position - 1]; }
  [[noreturn]] void refuse_as(int position, const std::string& given,
                              const char* advice = "") const;

  const queue& queue_;
  const std::string& kernel_name_;
  std::span<const parameter> parameters_;
  std::vector<slot> slots_;
  index_t local_memory_bytes_ = 0;
};

}  // namespace stridewise::detail::opencl
