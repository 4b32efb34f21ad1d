#pragma once

#include "opencl/backend.hpp"
#include "support/on_device.hpp"

#include <numeric>
#include <vector>

extern const char* const launch_cl;

namespace driver = sw::detail::opencl;

/// A kernel of launch.cl.
inline sw::opencl::kernel test_kernel(const sw::queue& q, const char* name) {
  return sw::opencl::program{q, launch_cl}.kernel(name);
}

inline const driver::device_facts& facts_of(const sw::queue& q) {
  return driver::context_of("test", q)->device();
}

/// A queue on the same device in a new context, which has no programs in memory.
inline sw::queue in_another_context(const sw::queue& q) {
  cl_device_id device = facts_of(q).id;
  const auto context = driver::create("creating a context", driver::cl().clCreateContext, nullptr,
                                      1, &device, nullptr, nullptr);
  return sw::opencl::wrap(driver::create("creating a queue", driver::cl().clCreateCommandQueue,
                                         context.get(), device, 0)
                              .get());
}

/// 0, 1, 2, ...
inline std::vector<int> counting(index_t size) {
  std::vector<int> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}
