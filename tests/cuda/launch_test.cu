#include "cuda/graph.hpp"
#include "cuda/two_compilers.hpp"
#include "support/on_device.hpp"

#include <numeric>

namespace {

using testing::Each;
using testing::ElementsAre;

SUITE_ON_CUDA(launch);

__global__ void number(sw::view<int, 3> cells) {
  const index_t i = sw::cuda::global_index<3>(0);
  const index_t j = sw::cuda::global_index<3>(1);
  const index_t k = sw::cuda::global_index<3>(-1);
  cells(i, j, k) = static_cast<int>((i * cells.extent(1) + j) * cells.extent(2) + k);
}

TEST_P(launch, runs_each_work_item_with_the_last_dimension_as_x) {
  const sw::nd_range ranges[] = {sw::nd_range{{4, 6, 256}, {2, 1, 128}},
                                 {{70000, 1, 3}},
                                 {{3, 70000, 2}},
                                 {{2, 3, 70001}},
                                 {{3, 0, 5}}};
  for (const sw::nd_range& range : ranges) {
    const auto extents = range.global();
    sw::array<int, 3> cells{q(), {extents[0], extents[1], extents[2]}};
    sw::cuda::launch(q(), number, range, cells);
    std::vector<int> expected(cells.size());
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_TRUE(download(cells.view().reshaped({cells.size()})) == expected);
  }
}

__global__ void note_last(index_t size, index_t* last) {
  if (sw::cuda::global_index() >= size - 1) *last = sw::cuda::global_index();
}

TEST_P(launch, takes_more_than_2_to_the_32_work_items) {
  const index_t size = (index_t{1} << 32) + 1024;
  auto last = upload<index_t>({0});
  sw::cuda::launch(q(), note_last, {{size}}, size, last.data());
  EXPECT_THAT(download(last), ElementsAre(size - 1));
}

__global__ void __launch_bounds__(64) narrow() {}

TEST_P(launch, is_checked_against_the_device_and_the_kernel) {
  const auto launching = [&](const sw::nd_range& range) {
    return [this, range] { sw::cuda::launch(q(), narrow, range); };
  };
  EXPECT_THAT(launching({{32, 32, 2}, {32, 32, 2}}),
              refuses<sw::limit_error>("2048 work-items exceeds max_group_size 1024 on cuda:0"));
  EXPECT_THAT(launching({{128}, {128}}),
              refuses<sw::limit_error>("the kernel's max_group_size 64"));
  EXPECT_THAT(launching({{70001, 1}}), refuses<sw::limit_error>("max_group_count[1] 65535"));
  for (int rank = 4; rank <= 8; ++rank) {
    EXPECT_THAT(launching({std::vector(rank, 1)}), refuses<sw::limit_error>("max_dimensions 3"));
  }
  EXPECT_NO_THROW(launching({{4096}})());
  q().wait();
}

TEST_P(launch, refuses_memory_and_queues_of_the_host) {
  int cell = 0;
  const sw::view on_host{&cell, {1, 1, 1}};
  sw::queue cpu{sw::device{"cpu"}};
  EXPECT_THAT(([&] { sw::cuda::launch(q(), number, {{1}}, on_host); }),
              refuses("launch: argument 1 is in host memory"));
  EXPECT_THAT(([&] { sw::cuda::launch(cpu, narrow, {{1}}); }), refuses("the queue is on cpu"));
}

__global__ void pass_through_shared(sw::view<int> result, index_t last) {
  extern __shared__ char dynamic[];
  __shared__ char own[1024];
  volatile char* slots[] = {&own[threadIdx.x], &dynamic[last]};
  for (volatile char* slot : slots) *slot = 21;
  result(0) = *slots[0] + *slots[1];
}

TEST_P(launch, grants_all_the_local_memory_that_the_device_has) {
  const index_t most = q().device().limits().local_memory_bytes - 1024;
  sw::array<int> result{q(), 1};
  const auto run = [&](index_t bytes) {
    sw::cuda::launch(q(), pass_through_shared, sw::nd_range{{1}}.with_local_memory(bytes), result,
                     bytes - 1);
  };
  run(most);
  EXPECT_THAT(download(result), ElementsAre(42));
  EXPECT_THAT([&] { run(most + 1); }, refuses<sw::limit_error>("the kernel's own 1024"));
}

#ifdef __NVCC__  // The linter cannot tell a __device__ lambda from any other.
void note_threads(sw::queue& q, sw::view<int, 2> threads) {
  sw::for_each_index(
      q, {threads.extent(0), threads.extent(1)},
      [=] __device__(index_t i, index_t j) { threads(i, j) = static_cast<int>(threadIdx.x % 32); });
}

TEST_P(launch, for_each_index_keeps_neighbouring_threads_on_the_last_index) {
  sw::array<int, 2> threads{q(), {50, 77}};
  note_threads(q(), threads.view());
  const std::vector<int> found = download(threads.view().reshaped({-1}));
  for (std::size_t i = 0; i < found.size(); ++i) ASSERT_EQ(found[i], i % 32);

  sw::queue cpu{sw::device{"cpu"}};
  EXPECT_THAT([&] { note_threads(cpu, {}); }, refuses("a __device__ lambda cannot run on cpu"));
}
#endif

TEST_P(launch, for_each_index_is_captured_into_a_graph) {
  auto numbers = upload<int>({7, 7});
  cudaStream_t stream = sw::cuda::native(q());
  const graph captured{stream, [&] { sw::for_each_index(q(), {2}, write_index{numbers.view()}); }};
  EXPECT_THAT(download(numbers), Each(7));
  captured.replay();
  EXPECT_THAT(download(numbers), ElementsAre(0, 1));
}

TEST_P(launch, files_from_both_compilers_keep_their_own_for_each_index) {
  const volatile for_each_function with_nvcc = &sw::for_each_index<1, write_index>;
  auto numbers = upload<int>({7, 7});
  EXPECT_THAT(([&] { for_each_index_without_nvcc()(q(), {2}, {numbers.view()}); }),
              refuses("must be compiled by nvcc"));
  with_nvcc(q(), {2}, {numbers.view()});
  EXPECT_THAT(download(numbers), ElementsAre(0, 1));
}

TEST(two_compilers, give_for_each_index_different_symbols) {
  EXPECT_NE(for_each_index_without_nvcc(), (&sw::for_each_index<1, write_index>));
}

}  // namespace
