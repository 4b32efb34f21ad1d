#pragma once

#include "opencl/runtime/context.hpp"

#include <stridewise/queue.hpp>

#include <memory>

namespace stridewise::detail::opencl {

/// Throws `argument_error`, in the name of `call`, unless the queue is on an OpenCL device.
const std::shared_ptr<context>& context_of(const char* call, const queue& q);

}  // namespace stridewise::detail::opencl
