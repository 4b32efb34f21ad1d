#pragma once

#include <stridewise/queue.hpp>

#include <memory>
#include <string_view>
#include <utility>

namespace stridewise {
namespace detail::opencl {

class user_program;
struct user_kernel;

}  // namespace detail::opencl

namespace opencl {

/// A kernel of a `program`, for `launch`. It may outlive its program and queue, and any threads may
/// launch it at once.
class kernel {
 public:
  // With no move, no kernel is ever empty.
  kernel(const kernel&) = default;
  kernel& operator=(const kernel&) = default;

  friend detail::opencl::user_kernel& state_of(const kernel& self) { return *self.state_; }

 private:
  friend class program;
  explicit kernel(std::shared_ptr<detail::opencl::user_kernel> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::opencl::user_kernel> state_;
};

/// OpenCL C, built for the device and context of a queue. It may outlive the queue, and any threads
/// may use it at once.
class program {
 public:
  /// Builds `source`, after `stridewise.clh`, with the compiler's `options`. Throws an
  /// `argument_error` that holds the compiler's log if that fails.
  program(const queue& q, std::string_view source, std::string_view options = {});

  program(const program&) = default;
  program& operator=(const program&) = default;

  /// Throws an `argument_error` that lists the kernels if none has this name.
  opencl::kernel kernel(std::string_view name) const;

 private:
  std::shared_ptr<const detail::opencl::user_program> state_;
};

}  // namespace opencl
}  // namespace stridewise
