// Takes the place of libOpenCL.so.1, and makes the devices seem to be what the words in the
// environment variable STAND_IN say:
//
//   gpu             They are GPUs.
//   newer_driver    The driver has another version.
//   no_binaries     Programs cannot be made from binaries.
//   no_compiler     Programs cannot be made from source.
//   no_doubles      They lack cl_khr_fp64, and a program that uses `double` does not build.
//   small_kernels   No kernel takes a group of more than 16 work-items, whatever the device takes.
//
// It depends on the real loader, so `dlsym` finds there every function that is not defined here.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>

#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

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
  const char* words = std::getenv("STAND_IN");
  return words != nullptr && std::string_view{words}.find(word) != std::string_view::npos;
}

/// Overwrites `word` in a text with as many other characters.
void blot_out(char* text, std::string_view word) {
  if (char* found = std::strstr(text, std::string{word}.c_str())) {
    std::fill_n(found, word.size(), '_');
  }
}

cl_program refuse(cl_int* status, cl_int reason) {
  if (status != nullptr) *status = reason;
  return nullptr;
}

}  // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* answer,
                       size_t* size) {
  const cl_int status = REAL(clGetDeviceInfo)(device, name, room, answer, size);
  if (status != CL_SUCCESS || answer == nullptr) return status;
  if (name == CL_DEVICE_TYPE && pretends("gpu")) {
    *static_cast<cl_device_type*>(answer) = CL_DEVICE_TYPE_GPU;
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
  return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  if (pretends("no_binaries")) return refuse(status, CL_INVALID_BINARY);
  return REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses,
                                         status);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void* answer,
                                size_t* size) {
  const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, room, answer, size);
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
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, group, event_count,
                                      events, event);
}
