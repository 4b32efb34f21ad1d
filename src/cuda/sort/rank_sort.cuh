#pragma once

#include "cuda/sort/block.cuh"
#include "cuda/sort/lane_state.hpp"

#include <cooperative_groups.h>

#include <cstdint>

namespace stridewise::detail::cuda {

/// Sorts a short lane by comparing every key with every other. Each block places one row of
/// `warp_threads` records, so the whole device shares work that takes no passes.
template <class Key>
class rank_sort {
 public:
  __device__ void run(const lane_job& job) {
    const std::uint32_t own = blockIdx.x * warp_threads + thread_index();
    const bool moves = thread_index() < warp_threads && own < job.size;
    const Key key = moves ? job.input.keys.walk<const Key>()[own] : 0;
    if (moves) load_payload(job, own);
    load_codes(job);
    // Records may move in place, so nobody writes until everybody has read.
    cooperative_groups::this_grid().sync();
    ranks_[warp_index()][index_in_warp()] = count_earlier();
    __syncthreads();
    if (!moves) return;

    std::uint32_t rank = 0;
    for (const auto& part : ranks_) rank += part[thread_index()];
    if (job.output.keys.present()) job.output.keys.walk<Key>()[rank] = key;
    for_each_word(job.payload, [&]<class Word>(Word, int word) {
      job.output.payload.walk<Word>(word)[rank] = held<Word>(word);
    });
  }

 private:
  using code = code_for<Key>;
  static constexpr int most_rows = divide_up(longest_ranked_lane, warp_threads);

  template <class Word>
  __device__ Word& held(int word) {
    return reinterpret_cast<Word*>(payloads_[thread_index()])[word];
  }

  __device__ void load_payload(const lane_job& job, std::uint32_t own) {
    const lane_column& from = job.input.payload;
    for_each_word(job.payload, [&]<class Word>(Word, int word) {
      held<Word>(word) = from.present() ? from.walk<const Word>(word)[own] : static_cast<Word>(own);
    });
  }

  __device__ void load_codes(const lane_job& job) {
    constexpr int items = divide_up(most_rows, block_warps);
    const std::uint32_t end = gridDim.x * warp_threads;
    Key keys[items];
    unrolled<items>([&](int j) {
      const std::uint32_t i = j * block_threads + thread_index();
      keys[j] = i < job.size ? job.input.keys.walk<const Key>()[i] : 0;
    });
    unrolled<items>([&](int j) {
      const std::uint32_t i = j * block_threads + thread_index();
      if (i >= end) return;
      rows_[i / warp_threads][i % warp_threads] =
          i < job.size ? job.order.as<Key>().canonical(keys[j]) : ~code{0};
    });
  }

  /// How many keys in this warp's part of the rows come before this thread's key.
  __device__ std::uint32_t count_earlier() const {
    const code own = rows_[blockIdx.x][index_in_warp()];
    std::uint32_t count = 0;
    for (unsigned row = warp_index(); row < gridDim.x; row += block_warps) {
      const auto add = [&](auto wins_ties) {
        unrolled<warp_threads>([&](int j) {
          const code other = rows_[row][j];
          if (wins_ties(j) ? other <= own : other < own) ++count;
        });
      };
      if (row < blockIdx.x) add([](int) { return true; });
      if (row == blockIdx.x) add([](int j) { return j < index_in_warp(); });
      if (row > blockIdx.x) add([](int) { return false; });
    }
    return count;
  }

  alignas(16) code rows_[most_rows][warp_threads];
  alignas(8) std::byte payloads_[warp_threads][sort_job::max_payload];
  std::uint32_t ranks_[block_warps][warp_threads];
};

template <class Key>
__global__ void __launch_bounds__(block_threads, blocks_at_once(3, block_threads))
    rank_kernel(const __grid_constant__ lane_job job) {
  reinterpret_cast<rank_sort<Key>*>(shared_memory)->run(job);
}

}  // namespace stridewise::detail::cuda
