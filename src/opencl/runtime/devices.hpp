#pragma once

#include "opencl/runtime/api.hpp"

#include <stridewise/device.hpp>

#include <string>
#include <vector>

namespace stridewise::detail::opencl {

/// What a kernel's arguments may take on any device of the full profile.
inline constexpr index_t least_argument_bytes = 1024;

/// What the library needs to know of a device.
struct device_facts {
  explicit device_facts(cl_device_id device);

  cl_device_id id;
  std::string name;
  /// Differs between any two devices or drivers that may compile a program differently.
  std::string compiler;
  device_limits limits;
  /// Along one dimension of a launch.
  index_t max_work_items;
  index_t max_argument_bytes;
  index_t processors;
  bool is_gpu;
  bool is_cpu;
  /// Without it, as on a CPU, the work-items of a group take turns, and gain nothing by sharing.
  bool has_fast_local_memory;
  bool has_doubles;
};

cl_platform_id platform_of(cl_device_id device);

/// The devices that can run the library's kernels, GPUs first.
const std::vector<device_facts>& usable_devices();

/// Says what to install.
std::string why_no_devices();

/// The number of a device, or of the one that it is a part of. Throws `argument_error` if that is
/// not usable.
int number_of(cl_device_id device);

}  // namespace stridewise::detail::opencl
