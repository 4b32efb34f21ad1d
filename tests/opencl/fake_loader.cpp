// Takes the place of libOpenCL.so.1, and makes the devices seem to be what the words in the
// environment variable FAKE_DRIVER say:
//
//   32_bits         Their `size_t` has 32 bits.
//   fast_memory     Their local memory is on chip.
//   gpu             They are GPUs.
//   newer_driver    The driver has another version.
//   no_binaries     Programs cannot be made from binaries.
//   no_compiler     Programs cannot be made from source.
//   no_doubles      They lack cl_khr_fp64, and a program that uses `double` does not build.
//   plain_memory    Their local memory is ordinary memory.
//   small_kernels   No kernel takes a group of more than 16 work-items, whatever the device takes.
//
// It also counts references, and lacks memory or loses builds when its `driver_record` says so.
//
// It depends on the real loader, so `dlsym` finds there every function that is not defined here.

#include "fake_driver_calls.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>

namespace {

constexpr size_t small_group = 16;

constexpr const char* without_doubles = R"(
#undef cl_khr_fp64
#undef __opencl_c_fp64
#define double this_device_has_no_doubles
#define double2 double
#define double3 double
#define double4 double
#define double8 double
#define double16 double
)";

bool pretends(std::string_view word) {
  const char* words = std::getenv("FAKE_DRIVER");
  return words != nullptr && std::string_view{words}.find(word) != std::string_view::npos;
}

/// Overwrites `word` in a text with as many other characters.
void blot_out(char* text, std::string_view word) {
  if (char* found = std::strstr(text, std::string{word}.c_str())) {
    std::fill_n(found, word.size(), '_');
  }
}

/// Adds the kernel's name to the file that FAKE_DRIVER_KERNELS names.
void log_start(cl_kernel kernel) {
  const char* path = std::getenv("FAKE_DRIVER_KERNELS");
  if (path == nullptr) return;
  char name[64]{};
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof(name), name, nullptr);
  std::ofstream{path, std::ios::app} << name << '\n';
}

}  // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* answer,
                       size_t* size) {
  const cl_int status = REAL(clGetDeviceInfo)(device, name, room, answer, size);
  if (status != CL_SUCCESS || answer == nullptr) return status;
  if (name == CL_DEVICE_TYPE && pretends("gpu")) {
    *static_cast<cl_device_type*>(answer) = CL_DEVICE_TYPE_GPU;
  } else if (name == CL_DEVICE_ADDRESS_BITS && pretends("32_bits")) {
    *static_cast<cl_uint*>(answer) = 32;
  } else if (name == CL_DEVICE_LOCAL_MEM_TYPE && pretends("plain_memory")) {
    *static_cast<cl_device_local_mem_type*>(answer) = CL_GLOBAL;
  } else if (name == CL_DEVICE_LOCAL_MEM_TYPE && pretends("fast_memory")) {
    *static_cast<cl_device_local_mem_type*>(answer) = CL_LOCAL;
  } else if (name == CL_DRIVER_VERSION && pretends("newer_driver")) {
    ++*static_cast<char*>(answer);
  } else if (name == CL_DEVICE_EXTENSIONS && pretends("no_doubles")) {
    blot_out(static_cast<char*>(answer), "cl_khr_fp64");
  } else if (name == CL_DEVICE_DOUBLE_FP_CONFIG && pretends("no_doubles")) {
    *static_cast<cl_device_fp_config*>(answer) = 0;
  }
  return status;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  if (pretends("no_compiler")) return refuse(status, CL_COMPILER_NOT_AVAILABLE);
  std::string source = pretends("no_doubles") ? without_doubles : "";
  for (cl_uint i = 0; i < count; ++i) {
    const bool ends_in_null = lengths == nullptr || lengths[i] == 0;
    source.append(texts[i], ends_in_null ? std::strlen(texts[i]) : lengths[i]);
  }
  const char* text = source.c_str();
  return MAKE(clCreateProgramWithSource, programs, lack_on_host, status, context, 1, &text,
              nullptr);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  if (pretends("no_binaries")) return refuse(status, CL_INVALID_BINARY);
  return MAKE(clCreateProgramWithBinary, programs, lack_on_host, status, context, count, devices,
              lengths, binaries, statuses);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  // The drivers at hand take -D with no blank after it, but OpenCL does not say that they must.
  for (const char* at = options; at != nullptr && (at = std::strstr(at, " -D")) != nullptr; ++at) {
    if (at[3] != ' ') return CL_INVALID_BUILD_OPTIONS;
  }
  ++fake_driver_record()->builds_begun;
  const cl_int status =
      PASS_ON(clBuildProgram, lack_on_host, program, count, devices, options, notify, data);
  if (fake_driver_record()->builds_to_lose == 0) return status;
  --fake_driver_record()->builds_to_lose;
  return CL_BUILD_PROGRAM_FAILURE;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void* answer,
                                size_t* size) {
  const cl_int status =
      PASS_ON(clGetKernelWorkGroupInfo, lack_on_host, kernel, device, name, room, answer, size);
  if (status == CL_SUCCESS && answer != nullptr && name == CL_KERNEL_WORK_GROUP_SIZE &&
      pretends("small_kernels")) {
    auto& most = *static_cast<size_t*>(answer);
    most = std::min(most, small_group);
  }
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* group,
                              cl_uint event_count, const cl_event* events, cl_event* event) {
  if (group != nullptr && pretends("small_kernels") &&
      std::reduce(group, group + dimensions, size_t{1}, std::multiplies{}) > small_group) {
    return CL_INVALID_WORK_GROUP_SIZE;
  }
  const cl_int status = PASS_ON(clEnqueueNDRangeKernel, lack_on_device, queue, kernel, dimensions,
                                offset, global, group, event_count, events, event);
  if (status == CL_SUCCESS) {
    ++fake_driver_record()->kernels_started;
    log_start(kernel);
  }
  return status;
}
