#include "opencl/runtime/devices.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace stridewise::detail::opencl {
namespace {

constexpr const char* requirements =
    "OpenCL 1.2, a compiler, 64-bit integers, 1,024 bytes of kernel arguments and little-endian "
    "memory";

template <class T>
T property(cl_device_id device, cl_device_info name) {
  return ask<T>(cl().clGetDeviceInfo, device, name);
}

template <class T>
index_t number(cl_device_id device, cl_device_info name) {
  return static_cast<index_t>(std::min<cl_ulong>(property<T>(device, name), INT64_MAX));
}

/// OpenCL bounds only the work-items along a dimension, by the device's `size_t`.
index_t most_work_items(cl_device_id device) {
  return number<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) == 64 ? INT64_MAX : UINT32_MAX;
}

device_limits read_limits(cl_device_id device) {
  device_limits limits{
      .max_dimensions =
          static_cast<int>(number<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS)),
      .max_group_size = number<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .local_memory_bytes = number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
      .max_allocation_bytes = number<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .memory_bytes = number<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)};
  limits.max_dimensions = std::min<int>(limits.max_dimensions, limits.max_group_extent.size());
  const auto extents = property<std::vector<std::size_t>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const index_t most = most_work_items(device);
  for (int d = 0; d < limits.max_dimensions; ++d) {
    limits.max_group_extent[d] = static_cast<index_t>(extents.at(d));
    limits.max_group_count[d] = most == INT64_MAX ? most : most / limits.max_group_extent[d];
  }
  return limits;
}

/// A simulator claims to be both a GPU and a CPU.
bool is_only(cl_device_id device, cl_device_type type) {
  return (property<cl_device_type>(device, CL_DEVICE_TYPE) &
          (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) == type;
}

bool is_usable(cl_device_id device) {
  const bool has_longs =
      property<std::string>(device, CL_DEVICE_PROFILE) == "FULL_PROFILE" ||
      property<std::string>(device, CL_DEVICE_EXTENSIONS).find("cles_khr_int64") !=
          std::string::npos;
  return has_longs && property<std::string>(device, CL_DEVICE_VERSION) >= "OpenCL 1.2" &&
         property<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_TRUE &&
         property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_TRUE &&
         number<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE) >= least_argument_bytes &&
         property<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) == CL_TRUE &&
         std::endian::native == std::endian::little;
}

/// What a `clGet...IDs` function lists; nothing if it fails, as it does when there is nothing.
template <class Id, class Function, class... Arguments>
std::vector<Id> list(Function function, Arguments... arguments) {
  cl_uint count = 0;
  if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (function(arguments..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

std::vector<cl_platform_id> platforms() { return list<cl_platform_id>(cl().clGetPlatformIDs); }

std::vector<device_facts> find_devices() {
  std::vector<device_facts> found;
  if (!has_loader()) return found;
  for (cl_platform_id platform : platforms()) {
    for (cl_device_id id : list<cl_device_id>(cl().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      try {
        if (is_usable(id)) found.emplace_back(id);
      } catch (const error&) {
        continue;  // One broken driver must not hide the others.
      }
    }
  }
  std::stable_partition(found.begin(), found.end(),
                        [](const device_facts& each) { return each.is_gpu; });
  return found;
}

}  // namespace

device_facts::device_facts(cl_device_id device)
    : id(device),
      name(property<std::string>(device, CL_DEVICE_NAME)),
      compiler(message(
          name, "\n", property<std::string>(device, CL_DEVICE_VERSION), "\n",
          property<std::string>(device, CL_DRIVER_VERSION), "\n",
          ask<std::string>(cl().clGetPlatformInfo, platform_of(device), CL_PLATFORM_VERSION))),
      limits(read_limits(device)),
      max_work_items(most_work_items(device)),
      max_argument_bytes(number<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE)),
      processors(number<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)),
      is_gpu(is_only(device, CL_DEVICE_TYPE_GPU)),
      is_cpu(is_only(device, CL_DEVICE_TYPE_CPU)),
      has_fast_local_memory(property<cl_device_local_mem_type>(device, CL_DEVICE_LOCAL_MEM_TYPE) ==
                            CL_LOCAL),
      has_doubles(property<std::string>(device, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") !=
                  std::string::npos) {}

cl_platform_id platform_of(cl_device_id device) {
  return property<cl_platform_id>(device, CL_DEVICE_PLATFORM);
}

const std::vector<device_facts>& usable_devices() {
  static const std::vector<device_facts> devices = find_devices();
  return devices;
}

std::string why_no_devices() {
  constexpr const char* drivers =
      "your GPU's OpenCL driver, or PoCL to run on the CPU (pocl-opencl-icd on Debian)";
  if (is_lost_in_fork()) return why_lost_in_fork;
  if (!has_loader()) {
    return message(
        "the OpenCL loader, libOpenCL.so.1, is missing or older than 1.2; install it "
        "(ocl-icd-libopencl1 on Debian), and ",
        drivers);
  }
  if (platforms().empty()) return message("no OpenCL driver is installed; install ", drivers);
  return message("no OpenCL device has ", requirements, "; install ", drivers);
}

int number_of(cl_device_id device) {
  const std::vector<device_facts>& devices = usable_devices();
  for (; device != nullptr; device = property<cl_device_id>(device, CL_DEVICE_PARENT_DEVICE)) {
    const auto found = std::ranges::find(devices, device, &device_facts::id);
    if (found != devices.end()) return static_cast<int>(found - devices.begin());
  }
  refuse("opencl::wrap: the queue's device lacks one of ", requirements);
}

}  // namespace stridewise::detail::opencl
