#pragma once

#include "opencl/runtime/context.hpp"
#include "opencl/user_kernels/signature.hpp"

#include <stridewise/detail/launch.hpp>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace stridewise::detail::opencl {

/// What the copies of an `opencl::program` share.
class user_program {
 public:
  user_program(std::shared_ptr<context> owner, std::string_view source, std::string_view options);

  const context& owner() const { return *owner_; }
  cl_program handle() const { return handle_; }
  /// Throws an `argument_error` that lists the kernels if none has this name.
  const signature& find(std::string_view name) const;

 private:
  void build(const std::string& source, const std::string& options);

  std::shared_ptr<context> owner_;
  /// Null if the context keeps the program.
  owned<cl_program> uncached_;
  cl_program handle_ = nullptr;
  std::vector<signature> kernels_;
};

/// What the copies of an `opencl::kernel` share.
struct user_kernel {
  user_kernel(std::shared_ptr<const user_program> source, std::string_view name);

  std::shared_ptr<const user_program> program;
  const signature& declared;
  owned<cl_kernel> handle;
  kernel_limits limits;
  index_t max_argument_bytes;
  /// Arguments are state of the handle, from when they are set until it is enqueued.
  std::mutex arguments_mutex;
};

}  // namespace stridewise::detail::opencl
