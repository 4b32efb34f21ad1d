#pragma once

#include "driver_record.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstddef>

// How the fake driver passes a call on to the real loader, unless the `driver_record` fails it.

#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

/// The status of a function that returns one.
#define PASS_ON(name, lack, ...) \
  (fake_driver_record()->fails(#name) ? (lack) : REAL(name)(__VA_ARGS__))

/// The object of a function that makes one, which is added to a count of the record.
#define MAKE(name, count, lack, status, ...) \
  (fake_driver_record()->fails(#name)        \
       ? refuse(status, lack)                \
       : counted(fake_driver_record()->count, REAL(name)(__VA_ARGS__, status)))

inline std::nullptr_t refuse(cl_int* status, cl_int reason) {
  if (status != nullptr) *status = reason;
  return nullptr;
}

template <class Handle>
Handle counted(int& count, Handle made) {
  count += made != nullptr;
  return made;
}

inline constexpr cl_int lack_on_host = CL_OUT_OF_HOST_MEMORY;
inline constexpr cl_int lack_on_device = CL_MEM_OBJECT_ALLOCATION_FAILURE;
