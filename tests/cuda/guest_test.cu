// Contexts and graphs that belong to the caller.

#include "cuda/driver_calls.hpp"
#include "cuda/graph.hpp"
#include "support/sample_calls.hpp"

#include <stridewise/cuda.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <random>
#include <vector>

namespace {

using testing::Each;

/// Writes the numbers below `size` out of order, once it has kept the stream busy for some
/// milliseconds.
__global__ void shuffle_late(sw::view<float> keys) {
  for (const long long start = clock64(); clock64() - start < 50000000;) continue;
  for (index_t i = threadIdx.x; i < keys.size(); i += blockDim.x) {
    keys(i) = static_cast<float>((keys.size() - i) * 7 % keys.size());
  }
}

__global__ void add_one(sw::view<float> keys) {
  if (const index_t i = sw::cuda::global_index(); i < keys.size()) keys(i) += 1;
}

class cuda_guest : public on_device {
 protected:
  /// The caller's own kernel and ours must run in order, on `stream` in the current context.
  void expect_order(sw::queue& wrapped, cudaStream_t stream) {
    constexpr index_t size = 1 << 22;
    sw::array<float> keys{wrapped, size};
    sw::fill(wrapped, keys, -5);
    shuffle_late<<<1, 1024, 0, stream>>>(keys.view());
    sw::sort(wrapped, keys);
    sw::cuda::launch(wrapped, add_one, sw::nd_range::covering({size}, {256}), keys);
    sw::scan(wrapped, keys, keys, sw::op::max);
    std::vector<float> host(size);
    ASSERT_EQ(cudaMemcpyAsync(host.data(), keys.data(), size * 4, cudaMemcpyDefault, stream),
              cudaSuccess);
    ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    std::vector<float> expected(size);
    std::iota(expected.begin(), expected.end(), 1);
    EXPECT_TRUE(host == expected);
  }

  void expect_all_calls_to_work(sw::queue& wrapped) {
    const sample_calls calls{wrapped.device()};
    for (const sample_calls::call& each : calls.all()) EXPECT_TRUE(calls.is_right(wrapped, each));
    sw::array<int> numbers{wrapped, 2};
    sw::fill(wrapped, numbers, 2);
    expect_fault(
        wrapped, [&] { sw::take_along_axis(wrapped, numbers, numbers, numbers); }, "holds 2");
  }

  void SetUp() override {
    on_device::SetUp();
    if (IsSkipped()) return;
    numbers_ = std::make_unique<sw::array<int>>(upload<int>({0, 7, 9}));
    result_ = std::make_unique<sw::array<int>>(q(), 1);
  }

  /// Takes by the index at `place`, which is out of range but for the first.
  void take(sw::queue& on, index_t place) {
    sw::take_along_axis(on, *numbers_, numbers_->view().slice(0, place, place + 1), *result_);
  }

 private:
  std::unique_ptr<sw::array<int>> numbers_;
  std::unique_ptr<sw::array<int>> result_;
};
INSTANTIATE_TEST_SUITE_P(, cuda_guest, testing::Values("cuda:0"), device_label);

#if CUDA_VERSION >= 12050

/// A context with a few of the GPU's multiprocessors.
struct green_context {
  explicit green_context(unsigned processors) {
    CUdevResource all{};
    CUdevResource share{};
    unsigned groups = 1;
    CUdevResourceDesc description = nullptr;
    call_driver("cuDeviceGetDevResource", CUdevice{0}, &all, CU_DEV_RESOURCE_TYPE_SM);
    call_driver("cuDevSmResourceSplitByCount", &share, &groups, &all, nullptr, 0U, processors);
    call_driver("cuDevResourceGenerateDesc", &description, &share, 1U);
    call_driver("cuGreenCtxCreate", &green, description, CUdevice{0}, CU_GREEN_CTX_DEFAULT_STREAM);
    call_driver("cuCtxFromGreenCtx", &context, green);
  }
  green_context(const green_context&) = delete;
  green_context& operator=(const green_context&) = delete;
  ~green_context() { call_driver("cuGreenCtxDestroy", green); }

  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
};

TEST_P(cuda_guest, the_default_stream_follows_the_current_green_context) {
  sw::queue wrapped = sw::cuda::wrap(q().device(), nullptr);
  for (const unsigned processors : {16U, 8U}) {
    green_context own{processors};
    call_driver("cuCtxPushCurrent_v2", own.context);
    expect_order(wrapped, nullptr);
    expect_all_calls_to_work(wrapped);
    call_driver("cuCtxPopCurrent_v2", &own.context);
    expect_order(wrapped, nullptr);
  }
}

TEST_P(cuda_guest, a_green_stream_works_while_another_context_is_current) {
  const green_context own{16};
  cudaStream_t stream = nullptr;
  call_driver("cuGreenCtxStreamCreate", &stream, own.green, CU_STREAM_NON_BLOCKING, 0);
  {
    sw::queue wrapped = sw::cuda::wrap(stream);
    expect_order(wrapped, stream);
    expect_all_calls_to_work(wrapped);
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

#endif

TEST_P(cuda_guest, streams_of_the_callers_own_context_work) {
  CUcontext callers = nullptr;
  call_driver("cuCtxCreate_v2", &callers, 0U, CUdevice{0});
  cudaStream_t own = nullptr;
  ASSERT_EQ(cudaStreamCreate(&own), cudaSuccess);
  for (cudaStream_t stream : {own, cudaStream_t{}}) {
    sw::queue wrapped = sw::cuda::wrap(stream);
    expect_order(wrapped, stream);
    expect_all_calls_to_work(wrapped);
  }
  sw::queue wrapped = sw::cuda::wrap(own);
  auto outliving = std::make_unique<sw::array<int>>(wrapped, 1 << 20);
  call_driver("cuCtxDestroy_v2", callers);
  const auto later = upload(std::vector(1 << 20, 5));
  outliving = nullptr;
  EXPECT_THAT(download(later), Each(5));
}

TEST_P(cuda_guest, memory_that_a_graph_allocates_is_taken) {
  constexpr index_t size = 100000;
  sw::array<int> result{q(), size};
  cudaStream_t stream = sw::cuda::native(q());
  const graph captured(stream, [&] {
    int* memory = nullptr;
    ASSERT_EQ(cudaMallocAsync(&memory, size * sizeof(int), stream), cudaSuccess);
    sw::fill(q(), sw::view{memory, size}, 3);
    sw::sort(q(), sw::view{memory, size});
    sw::copy(q(), sw::view{memory, size}, result);
    ASSERT_EQ(cudaFreeAsync(memory, stream), cudaSuccess);
  });
  captured.replay();
  EXPECT_THAT(download(result), Each(3));
}

TEST_P(cuda_guest, a_graph_reports_a_fault_on_the_stream_that_replays_it) {
  sw::queue capturing{q().device()};
  EXPECT_FALSE(sw::cuda::is_capturing(capturing));
  const graph captured(sw::cuda::native(capturing), [&] {
    EXPECT_TRUE(sw::cuda::is_capturing(capturing));
    take(capturing, 1);
  });
  const auto replay = [&] { captured.replay(sw::cuda::native(q())); };
  expect_fault(q(), replay, "take_along_axis: indices holds 7,");
  expect_fault(q(), [&] { replay(), take(q(), 2); }, "holds 7,");
  take(q(), 2);
  replay();
  EXPECT_THAT([&] { q().wait(); }, refuses<sw::index_error>("holds 9,"));
  EXPECT_NO_THROW(sw::queue{q().device()}.wait()) << "no graph can have run on its stream";
  expect_fault(q(), [] {}, "holds 7,");
}

TEST_P(cuda_guest, a_fault_can_be_made_an_assertion) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto fail = [&] {
    take(q(), 1);
    sw::cuda::assert_on_fault(q(), true);
    take(q(), 0);
    if (cudaDeviceSynchronize() != cudaSuccess) std::_Exit(1);
    take(q(), 2);
    std::_Exit(cudaDeviceSynchronize() == cudaErrorAssert ? 0 : 2);
  };
  EXPECT_EXIT(fail(), testing::ExitedWithCode(0), "take_along_axis.*an index is out of range");
}

TEST_P(cuda_guest, queues_leave_no_memory_behind) {
  const auto resident_bytes = [] {
    index_t pages[2]{};
    std::ifstream{"/proc/self/statm"} >> pages[0] >> pages[1];
    return pages[1] * sysconf(_SC_PAGESIZE);
  };
  const auto open_many = [&](int count) {
    for (int i = 0; i < count; ++i) {
      sw::queue own{q().device()};
      take(own, 1);
      cudaStream_t stream = nullptr;
      ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
      sw::cuda::wrap(stream).wait();
      ASSERT_EQ(cudaStreamDestroy(stream), cudaSuccess);
    }
  };
  open_many(1000);
  const index_t before = resident_bytes();
  open_many(5000);
  // A record for each would be a megabyte.
  EXPECT_LT(resident_bytes() - before, 200 << 10);
}

}  // namespace
