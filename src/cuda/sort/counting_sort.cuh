#pragma once

#include "core/numbers/conversion.hpp"
#include "cuda/sort/block.cuh"
#include "cuda/sort/lane_state.hpp"

#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {

/// A column of narrow keys, as aligned vectors and the loose keys before and after them.
template <class Key>
class key_vectors {
 public:
  static constexpr std::uint32_t width = sizeof(uint4) / sizeof(Key);
  struct alignas(uint4) vector {
    Key keys[width];
  };

  __device__ key_vectors(const lane_column& column, std::uint32_t size)
      : keys_(column.walk<Key>()) {
    const auto to_border = -reinterpret_cast<std::uintptr_t>(keys_.get()) % sizeof(uint4);
    head_ = column.stride == sizeof(Key) ? min(std::uint32_t(to_border / sizeof(Key)), size) : size;
    count_ = (size - head_) / width;
    loose_count_ = size - count_ * width;
  }

  __device__ std::uint32_t count() const { return count_; }
  __device__ std::uint32_t position(std::uint32_t i) const { return head_ + i * width; }
  __device__ uint4& operator[](std::uint32_t i) const {
    return reinterpret_cast<uint4*>(keys_.get() + head_)[i];
  }

  __device__ std::uint32_t loose_count() const { return loose_count_; }
  __device__ std::uint32_t loose_position(std::uint32_t i) const {
    return i < head_ ? i : i + count_ * width;
  }
  __device__ Key& loose(std::uint32_t i) const { return keys_[loose_position(i)]; }

 private:
  strided_ptr<Key> keys_;
  std::uint32_t head_;
  std::uint32_t count_;
  std::uint32_t loose_count_;
};

/// Sorts 8- or 16-bit keys alone: counts how often each occurs, and then writes it so often.
template <class Key>
class counting_sort {
 public:
  static constexpr int threads = max_block_threads;
  static constexpr std::uint32_t codes = 1U << 8 * sizeof(Key);
  /// Shared memory cannot count all 16-bit codes, so blocks that read the same keys share them.
  static constexpr std::uint32_t bins = std::min(codes, std::uint32_t{most_counting_bins});
  static constexpr std::uint32_t slices = codes / bins;

  __device__ void run(const counting_state& state) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    for (std::uint32_t i = grid.thread_rank(); i < codes; i += grid.size()) state.ends[i] = 0;
    for (std::uint32_t i = thread_index(); i < bins; i += threads) counts_[i] = 0;
    __syncthreads();
    const std::uint32_t below = count(state.job);
    grid.sync();
    accumulate(below, state.ends + first_code());
    grid.sync();
    fill(state);
  }

 private:
  using vectors = key_vectors<Key>;
  using vector = typename vectors::vector;
  static constexpr int warps = threads / warp_threads;

  __device__ static std::uint32_t first_code() { return blockIdx.x % slices * bins; }

  /// Returns how many of this thread's keys belong to lower slices.
  __device__ std::uint32_t count(const lane_job& job) {
    const vectors from{job.input.keys, job.size};
    const std::uint32_t first = blockIdx.x / slices * threads + thread_index();
    const std::uint32_t step = gridDim.x / slices * threads;
    const auto order = job.order.as<Key>();
    std::uint32_t below = 0;
    const auto add = [&](std::uint32_t code) {
      const std::uint32_t bin = code - first_code();
      if (slices == 1 || bin < bins) atomicAdd(&counts_[bin], 1);
      if (slices > 1) below += bin >> 31;
    };
    constexpr int batch = 4;
    for (std::uint32_t i = first; i < from.count(); i += batch * step) {
      uint4 loaded[batch];
      unrolled<batch>([&](int j) { loaded[j] = from[min(i + j * step, from.count() - 1)]; });
      unrolled<batch>([&](int j) {
        if (i + j * step >= from.count()) return;
        const auto own = with_bits_of<vector>(loaded[j]);
        if (job.keys_are_codes) return unrolled<vectors::width>([&](int k) { add(own.keys[k]); });
        unrolled<vectors::width>([&](int k) { add(order.encode(own.keys[k])); });
      });
    }
#pragma unroll 4
    for (std::uint32_t i = first; i < from.loose_count(); i += step)
      add(order.encode(from.loose(i)));
    return below;
  }

  /// Running sums add up as counts do, so each block adds its own, and none has to scan the total.
  __device__ void accumulate(std::uint32_t below, std::uint32_t* ends) {
    constexpr std::uint32_t per_thread = (bins + threads - 1) / threads;
    const std::uint32_t first = thread_index() * per_thread;
    std::uint32_t own = 0;
    // Threads start at different bins, which lie in different banks.
    for (std::uint32_t j = 0; j < per_thread && first < bins; ++j) {
      own += counts_[first + (j + thread_index()) % per_thread];
    }
    std::uint64_t before = 0;
    std::uint64_t total = 0;
    block_scan<std::uint64_t, threads>{scan_}.ExclusiveSum(std::uint64_t{below} << 32 | own, before,
                                                           total);
    const auto start = static_cast<std::uint32_t>(before + (total >> 32));
    if constexpr (per_thread == 1) {
      if (first < bins) atomicAdd(&ends[first], start + own);
    } else {
      // The warp takes the bins of each of its threads in turn.
      static_assert(per_thread == warp_threads);
      const auto warp = cooperative_groups::tiled_partition<warp_threads>(
          cooperative_groups::this_thread_block());
#pragma unroll 8
      for (int owner = 0; owner < warp_threads; ++owner) {
        const int bin = (warp_index() * warp_threads + owner) * per_thread + index_in_warp();
        const std::uint32_t sum = cooperative_groups::inclusive_scan(warp, counts_[bin]);
        atomicAdd(&ends[bin], warp.shfl(start, owner) + sum);
      }
    }
  }

  /// Finds the keys that belong at rising positions.
  class key_finder {
   public:
    __device__ explicit key_finder(const counting_state& state) : state_(state) {}

    /// Where the run of the key last found ends.
    __device__ std::uint32_t end() const { return end_; }

    __device__ Key at(std::uint32_t position) {
      if (position < end_) return key_;
      const auto reaches = [&](int code) { return state_.ends[code] > position; };
      // After the first search the code is seldom far, so strides double until they pass it.
      int stride = end_ == 0 ? codes : 1;
      for (; next_ + stride < codes && !reaches(next_ + stride - 1); stride *= 2) next_ += stride;
      const int code = first_where(next_, min(next_ + stride, int{codes}) - 1, reaches);
      next_ = code + 1;
      end_ = state_.ends[code];
      return key_ = state_.job.order.template as<Key>().decode(static_cast<Key>(code));
    }

   private:
    const counting_state& state_;
    int next_ = 0;
    std::uint32_t end_ = 0;
    Key key_ = 0;
  };

  /// Calls `f` with this thread's indices below `count`. Each warp has one range of them.
  template <class Function>
  __device__ static void for_own(std::uint32_t count, Function f) {
    const std::uint32_t per_warp = (count / (gridDim.x * threads) + 1) * warp_threads;
    const std::uint32_t first = (warp_index() * gridDim.x + blockIdx.x) * per_warp;
    const std::uint32_t end = min(first + per_warp, count);
    for (std::uint32_t i = first + index_in_warp(); i < end; i += warp_threads) f(i);
  }

  __device__ static void fill(const counting_state& state) {
    const vectors to{state.job.output.keys, state.job.size};
    key_finder in_vectors{state};
    for_own(to.count(), [&](std::uint32_t i) {
      const std::uint32_t position = to.position(i);
      const std::uint32_t same = in_vectors.at(position) * (~0U / (codes - 1));
      if (position + vectors::width <= in_vectors.end()) {
        to[i] = {same, same, same, same};
        return;
      }
#pragma unroll 1
      for (std::uint32_t k = 0; k < vectors::width; ++k) {
        reinterpret_cast<Key*>(&to[i])[k] = in_vectors.at(position + k);
      }
    });
    key_finder in_loose{state};
    for_own(to.loose_count(),
            [&](std::uint32_t i) { to.loose(i) = in_loose.at(to.loose_position(i)); });
  }

  std::uint32_t counts_[bins];
  typename block_scan<std::uint64_t, threads>::TempStorage scan_;
};

template <class Key>
__global__ void __launch_bounds__(counting_sort<Key>::threads)
    counting_kernel(const __grid_constant__ counting_state state) {
  reinterpret_cast<counting_sort<Key>*>(shared_memory)->run(state);
}

}  // namespace stridewise::detail::cuda
