#pragma once
#include "core/fault.hpp"
#include "opencl/context.hpp"
namespace stridewise::detail::opencl {
class stream {
 public:
  stream(context&, owned<cl_command_queue> queue) : queue_(std::move(queue)) {}
  cl_command_queue queue() const { return queue_.get(); }
  fault take_fault() { return {}; }

 private:
  owned<cl_command_queue> queue_;
};
}  // namespace stridewise::detail::opencl
