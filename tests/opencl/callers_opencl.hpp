#pragma once

#include "opencl/runtime/api.hpp"
#include "support/on_device.hpp"

#include <dlfcn.h>

#include <cstddef>
#include <vector>

using sw::detail::opencl::ask;
using sw::detail::opencl::cl;
using sw::detail::opencl::create;
using sw::detail::opencl::owned;

/// A function of the loader that the library has no use for, and so is not in `cl()`.
#define LOADED(name) \
  reinterpret_cast<decltype(&(name))>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

inline cl_device_id device_of(const sw::queue& q) {
  return ask<cl_device_id>(cl().clGetCommandQueueInfo, sw::opencl::native(q), CL_QUEUE_DEVICE);
}

inline cl_context context_of(const sw::queue& q) {
  return ask<cl_context>(cl().clGetCommandQueueInfo, sw::opencl::native(q), CL_QUEUE_CONTEXT);
}

/// What a program that already uses OpenCL has, made without the library.
struct callers_opencl {
  explicit callers_opencl(cl_device_id device)
      : context(create("making a context", cl().clCreateContext, nullptr, 1, &device, nullptr,
                       nullptr)),
        queue(create("making a queue", cl().clCreateCommandQueue, context.get(), device, 0)) {}

  owned<cl_mem> buffer(cl_mem_flags flags, std::size_t bytes, void* host = nullptr) const {
    return create("making a buffer", cl().clCreateBuffer, context.get(), flags, bytes, host);
  }

  template <class T>
  owned<cl_mem> buffer_of(std::vector<T> host, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    return buffer(flags | CL_MEM_COPY_HOST_PTR, host.size() * sizeof(T), host.data());
  }

  template <class T>
  std::vector<T> read(const owned<cl_mem>& buffer) const {
    const auto bytes = ask<std::size_t>(cl().clGetMemObjectInfo, buffer.get(), CL_MEM_SIZE);
    std::vector<T> host(bytes / sizeof(T));
    EXPECT_EQ(cl().clEnqueueReadBuffer(queue.get(), buffer.get(), CL_TRUE, 0, bytes, host.data(), 0,
                                       nullptr, nullptr),
              CL_SUCCESS);
    return host;
  }

  owned<cl_context> context;
  owned<cl_command_queue> queue;
};
