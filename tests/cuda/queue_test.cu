// What only a CUDA queue does: streams, graphs and kinds of memory.

#include "cuda/graph.hpp"
#include "support/on_device.hpp"

#include <stridewise/cuda.hpp>

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda/std/complex>

#include <algorithm>
#include <random>

namespace {

using testing::ElementsAre;

static_assert(sw::dtype_of_v<__half> == sw::dtype::float16);
static_assert(sw::dtype_of_v<__nv_bfloat16> == sw::dtype::bfloat16);
static_assert(sw::dtype_of_v<cuComplex> == sw::dtype::complex64);
static_assert(sw::dtype_of_v<cuDoubleComplex> == sw::dtype::complex128);
static_assert(sw::dtype_of_v<cuda::std::complex<double>> == sw::dtype::complex128);

SUITE_ON_CUDA(cuda_queue);

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)

/// Waits for the host to open `gate`, or for some ten seconds; then writes 3, 1, 2, 3, 1, 2, ...
__global__ void write_late(sw::view<int> keys, const volatile int* gate) {
  for (const long long start = clock64(); *gate == 0 && clock64() - start < 20000000000;) continue;
  for (index_t i = threadIdx.x; i < keys.size(); i += blockDim.x)
    keys(i) = static_cast<int>((i + 2) % 3 + 1);
}

TEST_P(cuda_queue, the_default_stream_is_wrapped_on_a_named_device) {
  const sw::queue wrapped = sw::cuda::wrap(q().device(), nullptr);
  EXPECT_EQ(wrapped.device(), q().device());
  EXPECT_EQ(sw::cuda::native(wrapped), nullptr);
  EXPECT_THAT([] { sw::cuda::wrap(sw::device{"cpu"}, nullptr); }, refuses("not a CUDA device"));
}

TEST_P(cuda_queue, a_sort_follows_earlier_work_without_waiting_for_it) {
  cudaStream_t stream = nullptr;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  int* gate = nullptr;
  ASSERT_CUDA(cudaMallocHost(&gate, sizeof(int)));
  for (const int thirds : {1, 100000}) {
    sw::queue wrapped = sw::cuda::wrap(stream);
    EXPECT_EQ(sw::cuda::native(wrapped), stream);
    sw::array<int> keys{wrapped, 3 * thirds};
    *gate = 0;
    write_late<<<1, 256, 0, stream>>>(keys.view(), gate);
    sw::sort(wrapped, keys);
    EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
    *gate = 1;
    wrapped.wait();
    std::vector<int> expected;
    for (const int key : {1, 2, 3}) expected.insert(expected.end(), thirds, key);
    EXPECT_EQ(download(keys), expected);
  }
  ASSERT_CUDA(cudaFreeHost(gate));
  ASSERT_CUDA(cudaStreamDestroy(stream));
}

TEST_P(cuda_queue, a_copy_within_pinned_memory_does_not_wait) {
  int* pinned = nullptr;
  ASSERT_CUDA(cudaMallocHost(&pinned, 7 * sizeof(int)));
  int* gate = pinned + 6;
  *gate = 0;
  write_late<<<1, 32, 0, sw::cuda::native(q())>>>({pinned, 3}, gate);
  sw::copy(q(), sw::view{pinned, 3}, sw::view{pinned + 3, 3});
  EXPECT_EQ(cudaStreamQuery(sw::cuda::native(q())), cudaErrorNotReady);
  *gate = 1;
  q().wait();
  EXPECT_THAT(std::vector(pinned + 3, pinned + 6), ElementsAre(3, 1, 2));
  ASSERT_CUDA(cudaFreeHost(pinned));
}

TEST_P(cuda_queue, a_graph_of_short_rows_replays_on_new_data) {
  sw::array<int, 2> rows{q(), {600, 2}};
  cudaStream_t stream = sw::cuda::native(q());
  const graph captured(stream, [&] { sw::sort(q(), rows); });
  for (const std::vector<int>& row : {std::vector{2, 1}, std::vector{5, 4}}) {
    sw::copy(q(), sw::view{row}.broadcast({600, 2}), rows);
    captured.replay();
    EXPECT_THAT(download(rows.view().column(0)), testing::Each(row[1]));
    EXPECT_THAT(download(rows.view().column(1)), testing::Each(row[0]));
  }
}

TEST_P(cuda_queue, a_graph_owns_its_scratch_and_adapts_to_new_keys) {
  std::vector<unsigned> host(5000000);
  sw::array<unsigned> keys{q(), host.size()};
  cudaStream_t stream = sw::cuda::native(q());
  // The queue, and so its pool, is made during the capture and is gone before the replay.
  const graph captured(stream, [&] {
    sw::queue brief = sw::cuda::wrap(stream);
    sw::sort(brief, keys);
  });
  std::mt19937 random{1};
  for (const unsigned mask : {~0U, 0U, 0x80000101U}) {
    std::ranges::generate(host, [&] { return random() & mask; });
    sw::copy(q(), host, keys);
    captured.replay();
    std::ranges::sort(host);
    EXPECT_EQ(download(keys), host);
  }
}

TEST_P(cuda_queue, a_graph_of_the_other_algorithms_replays_and_reports_faults_to_its_stream) {
  constexpr int size = 1000000;
  sw::array<int> numbers{q(), size};
  sw::array<int> indices{q(), 1};
  sw::array<int> results{q(), 3};
  cudaStream_t stream = sw::cuda::native(q());
  const graph captured(stream, [&] {
    sw::queue brief = sw::cuda::wrap(stream);
    sw::fill(brief, results, 7);
    sw::reduce(brief, numbers, results.view().at(0, 0), sw::op::sum);
    sw::scan(brief, numbers, numbers, sw::op::sum);
    sw::copy(brief, numbers.view().reversed(0), numbers);
    sw::take_along_axis(brief, numbers, indices, results.view().slice(0, 1, 2));
  });
  for (const int number : {1, 3}) {
    sw::fill(q(), numbers, number);
    sw::fill(q(), indices, size);
    captured.replay();
    EXPECT_THROW(q().wait(), sw::index_error);

    sw::fill(q(), numbers, number);
    sw::fill(q(), indices, 1);
    captured.replay();
    EXPECT_THAT(download(results), ElementsAre(number * size, number * (size - 1), 7));
  }
}

TEST_P(cuda_queue, a_fault_belongs_to_its_stream_and_not_to_its_handle) {
  auto data = upload<int>({5});
  sw::array<int> result{q(), 1};
  const auto fail_on = [&](cudaStream_t stream) {
    sw::queue brief = sw::cuda::wrap(stream);
    sw::take_along_axis(brief, data, data, result);
  };
  for (int repeat = 0; repeat < 3; ++repeat) {
    cudaStream_t stream = nullptr;
    ASSERT_CUDA(cudaStreamCreate(&stream));
    EXPECT_NO_THROW(sw::cuda::wrap(stream).wait());
    fail_on(stream);
    EXPECT_THROW(sw::cuda::wrap(stream).wait(), sw::index_error);
    fail_on(stream);
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    ASSERT_CUDA(cudaStreamDestroy(stream));
  }
  fail_on(nullptr);
  EXPECT_THROW(sw::cuda::wrap(cudaStreamLegacy).wait(), sw::index_error);
}

TEST_P(cuda_queue, a_queue_can_be_made_while_another_stream_is_captured) {
  sw::array<int> data{q(), 1};
  const graph captured(sw::cuda::native(q()), [&] {
    cudaStream_t stream = nullptr;
    ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    EXPECT_NO_THROW(sw::cuda::wrap(stream));
    ASSERT_CUDA(cudaStreamDestroy(stream));
    sw::fill(q(), data, 4);
  });
  captured.replay();
  EXPECT_THAT(download(data), ElementsAre(4));
}

TEST_P(cuda_queue, the_other_algorithms_do_not_wait_and_take_pinned_memory) {
  int* pinned = nullptr;
  ASSERT_CUDA(cudaMallocHost(&pinned, 4 * sizeof(int)));
  int* gate = pinned + 3;
  const sw::view results{pinned, 3};
  sw::array<int> numbers{q(), 300000};
  *gate = 0;
  write_late<<<1, 256, 0, sw::cuda::native(q())>>>(numbers.view(), gate);
  sw::fill(q(), results, -2);
  sw::reduce(q(), numbers, results.at(0, 0), sw::op::sum);
  sw::scan(q(), numbers, numbers, sw::op::sum);
  sw::take_along_axis(q(), numbers, results.slice(0, 2, 3), results.slice(0, 1, 2));
  EXPECT_EQ(cudaStreamQuery(sw::cuda::native(q())), cudaErrorNotReady);
  *gate = 1;
  q().wait();
  EXPECT_THAT(std::vector(pinned, pinned + 3), ElementsAre(600000, 599998, -2));
  ASSERT_CUDA(cudaFreeHost(pinned));
}

TEST_P(cuda_queue, pageable_memory_is_refused_during_a_capture) {
  std::vector<int> host{2, 1};
  auto keys = upload(host);
  const graph captured(sw::cuda::native(q()), [&] {
    EXPECT_THAT([&] { sw::copy(q(), host, keys); }, refuses("captured into a graph"));
    sw::sort(q(), keys);
  });
  captured.replay();
  EXPECT_THAT(download(keys), ElementsAre(1, 2));
}

TEST_P(cuda_queue, memory_out_of_reach_is_refused) {
  std::vector<int> host{2, 1};
  auto keys = upload(host);
  sw::queue cpu{sw::device{"cpu"}};
  EXPECT_THAT([&] { sw::sort(q(), host); },
              refuses("keys is in host memory, which cuda:0 cannot reach"));
  EXPECT_THAT([&] { sw::argsort(q(), keys, host); }, refuses("indices is in host memory"));
  EXPECT_THAT([&] { sw::fill(q(), host, 0); }, refuses("to is in host memory"));
  EXPECT_THAT([&] { sw::take_along_axis(q(), keys, host, keys); }, refuses("indices is in host"));
  EXPECT_THAT([&] { sw::scan(q(), host, keys, sw::op::sum); }, refuses("from is in host memory"));
  EXPECT_THAT([&] { sw::reduce(q(), keys, sw::view{host}.at(0, 0), sw::op::sum); },
              refuses("to is in host memory"));
  EXPECT_THAT([&] { sw::sort(cpu, keys); }, refuses("which cpu cannot reach"));
  EXPECT_THAT([&] { sw::copy(cpu, keys, host); }, refuses("which cpu cannot reach"));
  EXPECT_THAT([&] { sw::cuda::native(cpu); }, refuses("not on a CUDA device"));
}

TEST_P(cuda_queue, pinned_memory_takes_strided_copies) {
  int* pinned = nullptr;
  ASSERT_CUDA(cudaMallocHost(&pinned, 6 * sizeof(int)));
  std::fill_n(pinned, 6, 9);
  auto keys = upload<int>({1, 2, 3});
  sw::copy(q(), keys, sw::view{pinned, 6}.slice(0, 0, 6, 2).reversed(0));
  q().wait();
  EXPECT_THAT(std::vector(pinned, pinned + 6), ElementsAre(3, 9, 2, 9, 1, 9));
  ASSERT_CUDA(cudaFreeHost(pinned));
}

TEST_P(cuda_queue, half_floats_sort_with_no_cast) {
  auto keys = upload<__half>({__half{2.0F}, __half{-1.0F}, __half{0.5F}});
  sw::array<int> order{q(), 3};
  sw::argsort(q(), keys, order);
  EXPECT_THAT(download(order), ElementsAre(1, 2, 0));
}

TEST_P(cuda_queue, limits_are_the_drivers) {
  const sw::device_limits limits = q().device().limits();
  int threads = 0;
  ASSERT_CUDA(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerBlock, 0));
  EXPECT_EQ(limits.max_group_size, threads);
  EXPECT_EQ(limits.max_dimensions, 3);
  EXPECT_GT(limits.max_group_count[0], limits.max_group_count[1]);
}

}  // namespace
