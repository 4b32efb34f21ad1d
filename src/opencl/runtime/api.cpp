#include "opencl/runtime/api.hpp"

#include <stridewise/detail/require.hpp>

#include <dlfcn.h>
#include <pthread.h>

#include <optional>

namespace stridewise::detail::opencl {
namespace {

bool forked = false;

std::optional<cl_icd_dispatch> open_loader() {
  void* const library = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (library == nullptr) return {};
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
  cl_icd_dispatch table{};
  bool complete = true;
  const auto find = [&]<class Function>(Function& entry, const char* name) {
    entry = reinterpret_cast<Function>(dlsym(library, name));
    complete = complete && entry != nullptr;
  };
  find(table.clGetPlatformIDs, "clGetPlatformIDs");
  find(table.clGetPlatformInfo, "clGetPlatformInfo");
  find(table.clGetDeviceIDs, "clGetDeviceIDs");
  find(table.clGetDeviceInfo, "clGetDeviceInfo");
  find(table.clCreateContext, "clCreateContext");
  find(table.clRetainContext, "clRetainContext");
  find(table.clReleaseContext, "clReleaseContext");
  find(table.clCreateCommandQueue, "clCreateCommandQueue");
  find(table.clRetainCommandQueue, "clRetainCommandQueue");
  find(table.clReleaseCommandQueue, "clReleaseCommandQueue");
  find(table.clGetCommandQueueInfo, "clGetCommandQueueInfo");
  find(table.clCreateBuffer, "clCreateBuffer");
  find(table.clReleaseMemObject, "clReleaseMemObject");
  find(table.clGetMemObjectInfo, "clGetMemObjectInfo");
  find(table.clCreateProgramWithSource, "clCreateProgramWithSource");
  find(table.clCreateProgramWithBinary, "clCreateProgramWithBinary");
  find(table.clBuildProgram, "clBuildProgram");
  find(table.clReleaseProgram, "clReleaseProgram");
  find(table.clGetProgramInfo, "clGetProgramInfo");
  find(table.clGetProgramBuildInfo, "clGetProgramBuildInfo");
  find(table.clCreateKernel, "clCreateKernel");
  find(table.clReleaseKernel, "clReleaseKernel");
  find(table.clSetKernelArg, "clSetKernelArg");
  find(table.clGetKernelInfo, "clGetKernelInfo");
  find(table.clGetKernelArgInfo, "clGetKernelArgInfo");
  find(table.clGetKernelWorkGroupInfo, "clGetKernelWorkGroupInfo");
  find(table.clEnqueueNDRangeKernel, "clEnqueueNDRangeKernel");
  find(table.clEnqueueReadBuffer, "clEnqueueReadBuffer");
  find(table.clEnqueueWriteBuffer, "clEnqueueWriteBuffer");
  find(table.clEnqueueFillBuffer, "clEnqueueFillBuffer");
  find(table.clFlush, "clFlush");
  find(table.clFinish, "clFinish");
  return complete ? std::optional{table} : std::nullopt;
}

const std::optional<cl_icd_dispatch>& loader() {
  static const std::optional<cl_icd_dispatch> table = open_loader();
  return table;
}

std::string name_of(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "CL_DEVICE_NOT_AVAILABLE";
    case CL_COMPILER_NOT_AVAILABLE: return "CL_COMPILER_NOT_AVAILABLE";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
    case CL_OUT_OF_RESOURCES: return "CL_OUT_OF_RESOURCES";
    case CL_OUT_OF_HOST_MEMORY: return "CL_OUT_OF_HOST_MEMORY";
    case CL_BUILD_PROGRAM_FAILURE: return "CL_BUILD_PROGRAM_FAILURE";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      return "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST";
    case CL_INVALID_VALUE: return "CL_INVALID_VALUE";
    case CL_INVALID_DEVICE: return "CL_INVALID_DEVICE";
    case CL_INVALID_CONTEXT: return "CL_INVALID_CONTEXT";
    case CL_INVALID_COMMAND_QUEUE: return "CL_INVALID_COMMAND_QUEUE";
    case CL_INVALID_MEM_OBJECT: return "CL_INVALID_MEM_OBJECT";
    case CL_INVALID_BUILD_OPTIONS: return "CL_INVALID_BUILD_OPTIONS";
    case CL_INVALID_KERNEL_NAME: return "CL_INVALID_KERNEL_NAME";
    case CL_INVALID_ARG_VALUE: return "CL_INVALID_ARG_VALUE";
    case CL_INVALID_ARG_SIZE: return "CL_INVALID_ARG_SIZE";
    case CL_INVALID_KERNEL_ARGS: return "CL_INVALID_KERNEL_ARGS";
    case CL_INVALID_WORK_GROUP_SIZE: return "CL_INVALID_WORK_GROUP_SIZE";
    case CL_INVALID_GLOBAL_WORK_SIZE: return "CL_INVALID_GLOBAL_WORK_SIZE";
    case CL_INVALID_OPERATION: return "CL_INVALID_OPERATION";
    default: return message("status ", status);
  }
}

std::string describe(cl_int status, const char* doing) {
  return message("OpenCL failed while ", doing, ": ", name_of(status));
}

}  // namespace

bool has_loader() { return !forked && loader().has_value(); }

bool is_lost_in_fork() { return forked; }

const cl_icd_dispatch& cl() {
  if (forked) throw device_error(message("OpenCL: ", why_lost_in_fork));
  const std::optional<cl_icd_dispatch>& table = loader();
  if (!table) throw device_error("OpenCL: there is no loader of version 1.2 or later");
  return *table;
}

bool lacks_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

void check(cl_int status, const char* doing) {
  if (lacks_memory(status)) throw out_of_memory(describe(status, doing));
  check_begun(status, doing);
}

void check_begun(cl_int status, const char* doing) {
  if (status != CL_SUCCESS) throw device_error(describe(status, doing));
}

}  // namespace stridewise::detail::opencl
