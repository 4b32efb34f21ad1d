#pragma once

#include "cuda/block/key_range.cuh"
#include "cuda/block/prefix_sum.cuh"
#include "cuda/block/striped_items.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// For a thread with so many items: a multiple of 4 that gives nearly each item a bin.
constexpr int bins_for_window(int items) { return (items * 2 / 3 + 3) / 4 * 4; }

/// The bins of a counting sort in shared memory, so many for each thread.
///
/// Bins start as equal spans. If that crowds many in a row, each thread's bins become a *cell*,
/// which gets a share of the new bins as large as its share of the items.
template <int PerThread>
class counting_bins {
 public:
  static constexpr int per_thread = PerThread;
  static constexpr int count = per_thread * block_threads;

  /// Equal spans over nearly all of so many bins. The scale is such that cells are equal spans too.
  template <class T>
  __device__ static linear_steps<T> spans_over(bounds<T> range, int bins = count) {
    linear_steps<T> spans = linear_steps<T>::over(range, bins);
    spans.scale -= spans.scale % per_thread;
    return spans;
  }

  /// A barrier must follow.
  __device__ void clear() {
#pragma unroll
    for (uint4& bins : own_bins()) bins = {};
  }

  /// Begins with a barrier, and needs one after it. Returns the least and greatest of this thread's
  /// counts.
  __device__ bounds<std::uint32_t> turn_counts_into_cursors() {
    __syncthreads();
    // Counts are read twice, since the items leave no registers to keep them in.
    std::uint32_t next = 0;
#pragma unroll
    for (const uint4 counts : own_bins()) next += counts.x + counts.y + counts.z + counts.w;
    next = sum_(next).before;
    bounds<std::uint32_t> range;
#pragma unroll
    for (uint4& bins : own_bins()) {
      const uint4 counts = bins;
      const std::uint32_t half = next + counts.x + counts.y;
      bins = {next, next + counts.x, half, half + counts.z};
      next = half + counts.z + counts.w;
      for (const std::uint32_t own : {counts.x, counts.y, counts.z, counts.w}) range.include(own);
    }
    return range;
  }

  /// Whether those counts call for cells. Ties fill only single bins, and cells would not part
  /// them.
  __device__ static bool are_dense(bounds<std::uint32_t> counts, int window) {
    return counts.lowest > (window < 17 ? 3 : 5);
  }

  /// Ends with a barrier, after which the bins are empty.
  __device__ void turn_cursors_into_cells(int size) {
    const float share = rough_quotient(0xfff0, size);
    const auto start_of = [&](int cell) {
      const std::uint32_t below = cell < block_threads ? counters.of[cell * per_thread] : size;
      return static_cast<std::uint32_t>(static_cast<float>(below) * share);
    };
    const std::uint32_t start = start_of(thread_index());
    cells_[thread_index()] = start << 16 | (start_of(thread_index() + 1) - start);
    __syncthreads();
    clear();
    __syncthreads();
  }

  /// About what share of the items lie below one, as a 32-bit fraction. `fraction` times `scale`
  /// was its bin.
  __device__ std::uint32_t quantile(std::uint32_t fraction, std::uint32_t scale) const {
    const std::uint32_t cell_scale = scale / per_thread;
    // An item that does not exist may lie beyond the last cell.
    const std::uint32_t cell = cells_[high_product(fraction, cell_scale) % block_threads];
    return (cell & 0xffff0000) + high_product(fraction * cell_scale, cell << 16);
  }

  bin_counters<count> counters;

 private:
  __device__ auto& own_bins() {
    return reinterpret_cast<uint4(*)[per_thread / 4]>(counters.of)[thread_index()];
  }

  std::uint32_t cells_[block_threads];  ///< Where each starts, and its width, as 16-bit fractions.
  prefix_sum<> sum_;
};

}  // namespace stridewise::detail::cuda
