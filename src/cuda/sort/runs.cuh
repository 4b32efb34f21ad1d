#pragma once

#include "cuda/sort/block.cuh"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {

/// Sends on a tile that lies grouped by bucket in shared memory: one run for each bucket that has
/// keys. `Index` holds a place in a lane.
template <int Threads, class Index>
class staged_runs {
 public:
  /// Runs are numbered from 0, skipping empty buckets.
  struct extent {
    int number;
    int start;
    int size;
  };

  /// Each thread brings the size of its bucket, or 0. Has a barrier.
  __device__ extent lay_out(int size) {
    // One scan finds both where a run starts and how many runs come before it.
    int before = 0;
    int all = 0;
    block_scan<int, Threads>{scan_}.ExclusiveSum(size | (size > 0 ? 1 << 16 : 0), before, all);
    const extent run{before >> 16, before & 0xffff, size};
    if (size > 0) share_out(run, (all >> 16) * run_overhead + (all & 0xffff));
    return run;
  }

  /// Says where in the lane a run goes. A barrier must follow.
  __device__ void direct(extent run, Index target) {
    if (run.size > 0) runs_[run.number] = {target - run.start, run.start + run.size};
  }

  template <class T>
  __device__ void write(const T* staged, int size, strided_ptr<T> lane) const {
    const auto skew =
        static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(lane.get()) / sizeof(T));
    lane.byte_stride() == sizeof(T) ? write(staged, size, lane.get(), skew)
                                    : write(staged, size, lane, skew);
  }

 private:
  static constexpr int teams = Threads / run_threads;

  /// Teams take equal parts of the tile's `cost`. This finds those whose parts begin in `run`.
  __device__ void share_out(extent run, unsigned cost) {
    const unsigned reached = run.number * run_overhead + run.start;
#pragma unroll 1
    for (unsigned team = (reached * teams + cost - 1) / cost;; ++team) {
      const int into = static_cast<int>(team * cost / teams - reached) - run_overhead;
      if (into >= run.size) return;
      spans_[team] = {run.number, run.start + max(into, 0)};
    }
  }

  /// Each team of threads writes its span of the tile, a run at a time. Its stores start on
  /// the borders of sectors, because the L2 cache is slow to join the parts of one.
  template <class T, class Pointer>
  __device__ void write(const T* staged, int size, Pointer lane, unsigned skew) const {
    constexpr unsigned per_sector = std::min<int>(sector_bytes / sizeof(T), int{run_threads});
    const int team = thread_index() / run_threads;
    const int end = team + 1 < teams ? min(spans_[team + 1].begin, size) : size;
    const run_entry* next = runs_ + spans_[team].first_run;
#pragma unroll 1
    for (int begin = spans_[team].begin; begin < end;) {
      const run_entry run = *next;
      const unsigned target = static_cast<unsigned>(run.offset) + begin;
      const int border = begin - static_cast<int>((skew + target) % per_sector);
      const int stop = min(min(run.end, end), border + run_batch * run_threads);
      const int own = border + thread_index() % run_threads;
      const auto is_due = [&](int j) {
        return own + j * run_threads < stop && (j > 0 || own >= begin);
      };
      T values[run_batch];
      unrolled<run_batch>(
          [&](int j) { values[j] = is_due(j) ? staged[own + j * run_threads] : 0; });
      const Pointer to = lane + (run.offset + own);
      unrolled<run_batch>([&](int j) {
        if (is_due(j)) to[j * run_threads] = values[j];
      });
      begin = stop;
      next += stop == run.end ? 1 : 0;
    }
  }

  struct alignas(2 * sizeof(Index)) run_entry {
    Index offset;  ///< From its places in the tile to those in the lane.
    int end;
  };

  struct alignas(8) span {
    int first_run;
    int begin;
  };

  run_entry runs_[max_fan_out];
  span spans_[teams];
  typename block_scan<int, Threads>::TempStorage scan_;
};

}  // namespace stridewise::detail::cuda
