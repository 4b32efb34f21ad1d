#include "cuda/fake_driver.hpp"

#include "cuda/graph.hpp"
#include "cuda/runners.hpp"
#include "support/sample_calls.hpp"

#include <stridewise/cuda.hpp>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <random>
#include <thread>

namespace {

SUITE_ON_CUDA(cuda_fake_driver);

void expect_failed_allocations_to_be_harmless(sw::device device) {
  const resource cuda{.fail_after = fail_cuda_after,
                      .has_failed = cuda_has_failed,
                      .out = cuda_objects,
                      .open = [&] { return sw::queue{device}; }};
  EXPECT_GT(sample_calls{device}.expect_failures_to_be_harmless(cuda), 15);
}

TEST_P(cuda_fake_driver, each_failed_allocation_is_harmless) {
  expect_failed_allocations_to_be_harmless(q().device());
}

TEST_P(cuda_fake_driver, a_device_without_memory_pools_works) {
  const pretended_attribute no_pools{cudaDevAttrMemoryPoolsSupported, 0};
  expect_failed_allocations_to_be_harmless(q().device());
}

TEST_P(cuda_fake_driver, without_memory_pools_a_graph_still_owns_its_scratch) {
  const pretended_attribute no_pools{cudaDevAttrMemoryPoolsSupported, 0};
  std::vector<unsigned> host(1 << 21);
  std::ranges::generate(host, std::mt19937{1});
  auto keys = upload(host);
  std::ranges::sort(host);
  const std::int64_t before = cuda_objects();
  {
    cudaStream_t stream = sw::cuda::native(q());
    const graph captured(stream, [&] {
      sw::queue brief = sw::cuda::wrap(stream);
      sw::sort(brief, keys);
    });
    EXPECT_EQ(cuda_objects(), before + 1);
    const auto ones = upload(std::vector(1 << 22, 1));
    captured.replay();
    EXPECT_TRUE(download(keys) == host);
    EXPECT_THAT(download(ones), testing::Each(1));
  }
  // CUDA says a little later that the graph is gone, and then any such queue frees the block.
  for (int tries = 0; tries < 1000 && cuda_objects() > before; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
    const sw::queue another{q().device()};
  }
  EXPECT_EQ(cuda_objects(), before);
}

TEST_P(cuda_fake_driver, a_second_queue_loads_no_kernel) {
  const std::int64_t before = kernel_loads();
  EXPECT_GT(before, 0);
  sw::queue second{q().device()};
  sw::queue wrapped = sw::cuda::wrap(sw::cuda::native(second));
  auto keys = upload(std::vector{3, 1, 2});
  sw::sort(wrapped, keys);
  wrapped.wait();
  EXPECT_THAT(download(keys), testing::ElementsAre(1, 2, 3));
  EXPECT_EQ(kernel_loads(), before);
}

TEST_P(cuda_fake_driver, a_kernel_that_cannot_be_loaded_is_out_of_memory) {
  int failures = 0;
  for (;; ++failures) {
    fail_cuda_after(failures);
    try {
      const sw::detail::cuda::runners loaded{q().device().index()};
      break;
    } catch (const sw::out_of_memory&) {
      ASSERT_TRUE(cuda_has_failed());
    }
  }
  EXPECT_FALSE(cuda_has_failed());
  EXPECT_GT(failures, 50);
}

TEST_P(cuda_fake_driver, a_gpu_without_kernels_is_passed_over) {
  const sw::device gpu = q().device();
  const pretended_attribute major{cudaDevAttrComputeCapabilityMajor, 42};
  {
    const pretended_attribute minor{cudaDevAttrComputeCapabilityMinor, 0};
    EXPECT_THAT(sw::device::all(), testing::Contains(gpu)) << "the driver can compile for it";
  }
  const pretended_attribute minor{cudaDevAttrComputeCapabilityMinor, 1};
  pretend_no_kernels(true);
  EXPECT_NE(sw::device::best().kind(), sw::device_kind::cuda);
  EXPECT_THAT(sw::device::all(), testing::Not(testing::Contains(gpu)));
  EXPECT_THAT([] { sw::device{"cuda:0"}; },
              refuses("build again with -DCMAKE_CUDA_ARCHITECTURES=421"));
  pretend_no_kernels(false);
}

TEST_P(cuda_fake_driver, the_library_sees_the_smaller_gpu) {
  const char* pretence = std::getenv("FAKE_GPU");
  if (pretence == nullptr) GTEST_SKIP() << "FAKE_GPU is not set";
  EXPECT_NEAR(q().device().limits().local_memory_bytes, std::stoi(pretence) << 10, 1 << 10);
}

}  // namespace
