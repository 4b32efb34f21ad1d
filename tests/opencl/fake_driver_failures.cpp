// The functions of the fake driver that only count references and lack memory.

#include "fake_driver_calls.hpp"

namespace {

cl_int changing(int& count, int change, cl_int status) {
  if (status == CL_SUCCESS) count += change;
  return status;
}

cl_int retained(cl_int status) { return changing(fake_driver_record()->references, 1, status); }
cl_int released(cl_int status) { return changing(fake_driver_record()->references, -1, status); }

}  // namespace

driver_record* fake_driver_record() {
  thread_local driver_record record;
  return &record;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  return MAKE(clCreateContext, references, lack_on_host, status, properties, count, devices, notify,
              data);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  return MAKE(clCreateCommandQueue, references, lack_on_host, status, context, device, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  return MAKE(clCreateBuffer, references, lack_on_device, status, context, flags, size, host);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return MAKE(clCreateKernel, references, lack_on_host, status, program, name);
}

cl_int clRetainContext(cl_context context) {
  return retained(PASS_ON(clRetainContext, lack_on_host, context));
}
cl_int clRetainCommandQueue(cl_command_queue queue) {
  return retained(PASS_ON(clRetainCommandQueue, lack_on_host, queue));
}

cl_int clReleaseContext(cl_context context) { return released(REAL(clReleaseContext)(context)); }
cl_int clReleaseCommandQueue(cl_command_queue queue) {
  return released(REAL(clReleaseCommandQueue)(queue));
}
cl_int clReleaseMemObject(cl_mem buffer) { return released(REAL(clReleaseMemObject)(buffer)); }
cl_int clReleaseKernel(cl_kernel kernel) { return released(REAL(clReleaseKernel)(kernel)); }
cl_int clReleaseProgram(cl_program program) {
  return changing(fake_driver_record()->programs, -1, REAL(clReleaseProgram)(program));
}

cl_int clGetMemObjectInfo(cl_mem buffer, cl_mem_info name, size_t room, void* answer,
                          size_t* size) {
  return PASS_ON(clGetMemObjectInfo, lack_on_host, buffer, name, room, answer, size);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint position, size_t size, const void* value) {
  // A kernel's first argument stands for the others.
  if (position > 0) return REAL(clSetKernelArg)(kernel, position, size, value);
  return PASS_ON(clSetKernelArg, lack_on_host, kernel, position, size, value);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool waits, size_t offset,
                           size_t size, void* to, cl_uint count, const cl_event* events,
                           cl_event* event) {
  return PASS_ON(clEnqueueReadBuffer, lack_on_device, queue, buffer, waits, offset, size, to, count,
                 events, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool waits, size_t offset,
                            size_t size, const void* from, cl_uint count, const cl_event* events,
                            cl_event* event) {
  return PASS_ON(clEnqueueWriteBuffer, lack_on_device, queue, buffer, waits, offset, size, from,
                 count, events, event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint count,
                           const cl_event* events, cl_event* event) {
  return PASS_ON(clEnqueueFillBuffer, lack_on_device, queue, buffer, pattern, pattern_size, offset,
                 size, count, events, event);
}

cl_int clFlush(cl_command_queue queue) { return PASS_ON(clFlush, lack_on_host, queue); }
cl_int clFinish(cl_command_queue queue) { return PASS_ON(clFinish, lack_on_host, queue); }
