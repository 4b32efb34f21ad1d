#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

/// The tests do not link the driver, so that they start where there is none.
template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* const function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
  ASSERT_NE(function, nullptr) << name;
  EXPECT_EQ(reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...), CUDA_SUCCESS)
      << name;
}
