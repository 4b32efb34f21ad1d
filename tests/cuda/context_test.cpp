// A thread's current device is its current context, which the library must leave as it was.

#include "cuda/driver_calls.hpp"
#include "support/sample_calls.hpp"

#include <stridewise/cuda.hpp>

#include <cuda_runtime_api.h>

#include <thread>

namespace {

SUITE_ON_CUDA(cuda_context);

CUcontext current_context() {
  CUcontext context = nullptr;
  call_driver("cuCtxGetCurrent", &context);
  return context;
}

void expect_to_stay(CUcontext callers, sw::device device) {
  const sample_calls calls{device};
  {
    sw::queue own{device};
    EXPECT_GT(own.device().limits().memory_bytes, 0);
    for (cudaStream_t stream : {sw::cuda::native(own), cudaStream_t{}}) {
      EXPECT_EQ(sw::cuda::wrap(stream).device(), device);
    }
    for (const sample_calls::call& each : calls.all()) {
      EXPECT_TRUE(calls.is_right(own, each));
      ASSERT_EQ(current_context(), callers) << each.name;
    }
  }
  EXPECT_EQ(current_context(), callers);
}

// Any call outside the queue's own context would give this thread that of GPU 0.
TEST_P(cuda_context, a_thread_that_has_none_gets_none) {
  std::jthread{[&] { expect_to_stay(nullptr, q().device()); }}.join();
}

// It is as foreign to the queue as another GPU's would be.
TEST_P(cuda_context, one_of_the_callers_stays_current) {
  CUcontext callers = nullptr;
  call_driver("cuCtxCreate_v2", &callers, 0U, CUdevice{0});
  expect_to_stay(callers, q().device());
  call_driver("cuCtxDestroy_v2", callers);
}

TEST_P(cuda_context, a_new_queue_works_after_the_device_is_reset) {
  const sw::device device = q().device();
  q() = sw::queue{sw::device{"cpu"}};
  ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
  q() = sw::queue{device};
  auto keys = upload<int>({3, 1, 2});
  sw::sort(q(), keys);
  EXPECT_THAT(download(keys), testing::ElementsAre(1, 2, 3));
}

}  // namespace
