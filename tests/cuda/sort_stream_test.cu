// Sorts whose work depends on the data still only queue it: they replay from a graph, and never
// wait for the device.

#include "cuda/graph.hpp"
#include "support/trial_maker.hpp"

#include <stridewise/cuda.hpp>

#include <algorithm>
#include <functional>

namespace {

SUITE_ON_CUDA(sort_stream);

constexpr index_t size = 60000;
constexpr index_t offset_count = 3000;

/// Offsets of segments of one length, for as long as the keys last.
std::vector<index_t> offsets_every(index_t length) {
  std::vector<index_t> offsets(offset_count);
  for (index_t i = 0; i < offset_count; ++i) offsets[i] = std::min(1 + i * length, size - 1);
  return offsets;
}

trial segmented(trial_maker& maker, const recipe& wanted) {
  trial made = maker.make({size}, wanted);
  maker.add_offsets(made, offsets_every(2), sw::dtype::int32);
  return made;
}

std::vector<trial> trials() {
  constexpr sw::dtype float32 = sw::dtype::float32;
  trial_maker maker(1);
  return {segmented(maker, {.call = sort_kind::sort, .type = float32}),
          segmented(maker, {.call = sort_kind::sort_with_indices}),
          segmented(maker, {.call = sort_kind::sort_by_key, .value_size = 12}),
          segmented(maker, {.call = sort_kind::argsort_by}),
          maker.make({size}, {.call = sort_kind::argsort_by}),
          maker.make({size}, {.type = sw::dtype::complex128}),
          maker.make({3000, 20}, {.type = float32, .axis = 0, .layout = arrangement::dense}),
          maker.make({2, 100001}, {.call = sort_kind::top_k, .type = float32, .axis = 1, .k = 50}),
          maker.make({size}, {.call = sort_kind::top_k, .k = size / 2}),
          maker.make({200001}, {.call = sort_kind::kth_value, .type = float32, .k = 70000})};
}

/// A trial captured at a fixed address, to which each replay brings the trial's image as it is now.
class recording {
 public:
  recording(sw::queue& q, const trial& made)
      : queue_(q), memory_(q, made.memory.size()), graph_(sw::cuda::native(q), [&] {
          // This queue, and so its pool, is gone before any replay.
          sw::queue brief = sw::cuda::wrap(sw::cuda::native(q));
          made.run(brief, start_of(memory_));
        }) {}

  void operator()(address base) {
    const sw::view image{base.pointer(), memory_.size()};
    sw::copy(queue_, image, memory_);
    graph_.replay();
    sw::copy(queue_, memory_, image);
  }

 private:
  sw::queue& queue_;
  sw::array<std::byte> memory_;
  graph graph_;
};

TEST_P(sort_stream, a_graph_replays_on_new_keys_and_new_offsets) {
  std::mt19937_64 random{2};
  for (trial& made : trials()) {
    recording replay{q(), made};
    for (const index_t length : {3, 25000, 0, 301, 25001}) {
      fill_keys(made.memory.on_host(made.keys),
                length % 2 == 0 ? pattern::uniform : pattern::specials, random);
      if (const std::optional<placement> offsets = made.segments) {
        write_integers(made.memory.on_host(*offsets), offsets_every(length));
      }
      ASSERT_TRUE(made.matches_oracle(q(), std::ref(replay))) << "length " << length;
      q().wait();
    }
  }
}

TEST_P(sort_stream, a_replay_reports_bad_offsets_and_the_next_one_is_not_affected) {
  trial_maker maker(3);
  trial made = maker.make({size}, {.call = sort_kind::sort_with_indices, .keys = pattern::uniform});
  const placement offsets = made.memory.add(sw::dtype::int64, {4});
  made.segments = offsets;
  recording replay{q(), made};
  for (int repeat = 0; repeat < 2; ++repeat) {
    write_integers(made.memory.on_host(offsets), {0, 20000, 5, size});
    EXPECT_TRUE(made.matches_oracle(q(), [&](address base) {
      expect_fault(q(), [&] { replay(base); }, "sort_with_indices: segments[2] is 5,");
    }));

    write_integers(made.memory.on_host(offsets), {0, 5, 20000, size});
    EXPECT_TRUE(made.matches_oracle(q(), std::ref(replay)));
    EXPECT_NO_THROW(q().wait());
  }
}

/// Waits for the host to open `gate`, or for some ten seconds.
__global__ void wait_at(const volatile int* gate) {
  for (const long long start = clock64(); *gate == 0 && clock64() - start < 20000000000;) continue;
}

TEST_P(sort_stream, a_call_follows_earlier_work_without_waiting_for_it) {
  cudaStream_t stream = sw::cuda::native(q());
  int* gate = nullptr;
  ASSERT_EQ(cudaMallocHost(&gate, sizeof(int)), cudaSuccess);
  for (const trial& made : trials()) {
    EXPECT_TRUE(made.matches_oracle(q(), [&](address base) {
      const sw::view image{base.pointer(), made.memory.size()};
      sw::array<std::byte> late{q(), image.size()};
      sw::copy(q(), image, late);
      EXPECT_EQ(cudaMemsetAsync(image.data(), 0xff, image.size(), stream), cudaSuccess);
      *gate = 0;
      wait_at<<<1, 1, 0, stream>>>(gate);
      sw::copy(q(), late, image);
      made.run(q(), base);
      EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
      *gate = 1;
      q().wait();
    }));
  }
  ASSERT_EQ(cudaFreeHost(gate), cudaSuccess);
}

TEST_P(sort_stream, a_sort_does_not_wait_for_a_kernel_on_another_stream) {
  cudaStream_t other = nullptr;
  int* gate = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaMallocHost(&gate, sizeof(int)), cudaSuccess);
  trial_maker maker(4);
  for (const sw::dtype type : {sw::dtype::uint8, sw::dtype::float32}) {
    for (const index_t length : {8000, 3000000}) {
      for (const sort_kind call : {sort_kind::sort, sort_kind::argsort}) {
        const trial made = maker.make({length}, {call, type, pattern::uniform});
        // The first run fills the queue's pool.
        ASSERT_TRUE(made.matches_oracle(q()));
        EXPECT_TRUE(made.matches_oracle(q(), [&](address base) {
          *gate = 0;
          wait_at<<<1, 1, 0, other>>>(gate);
          made.run(q(), base);
          q().wait();
          EXPECT_EQ(cudaStreamQuery(other), cudaErrorNotReady);
          *gate = 1;
          EXPECT_EQ(cudaStreamSynchronize(other), cudaSuccess);
        }));
      }
    }
  }
  ASSERT_EQ(cudaFreeHost(gate), cudaSuccess);
  ASSERT_EQ(cudaStreamDestroy(other), cudaSuccess);
}

TEST_P(sort_stream, host_memory_is_refused) {
  std::vector<int> host{0, 2};
  auto keys = upload<int>({2, 1});
  sw::array<int> output{q(), 2};
  EXPECT_THAT([&] { sw::sort(q(), keys, {.segments = host}); },
              refuses("segments is in host memory"));
  EXPECT_THAT([&] { sw::argsort_by(q(), {keys, host}, output); }, refuses("is in host memory"));
  EXPECT_THAT([&] { sw::top_k(q(), keys, host, output); }, refuses("values is in host memory"));
}

}  // namespace
