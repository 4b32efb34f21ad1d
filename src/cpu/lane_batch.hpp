#pragma once

#include "core/host/threads.hpp"
#include "core/layout/lanes.hpp"
#include "core/layout/range.hpp"
#include "cpu/simd.hpp"
#include "cpu/tuning.hpp"

#include <stridewise/detail/memory_access.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

// Short lanes are worked on in batches, in which each has one place in the processor's vectors.

namespace stridewise::detail::cpu {

/// An element of each lane of a batch.
template <class T>
using batch_row = std::array<T, tuning::lanes_per_batch>;

/// A row for each position.
template <class T, index_t Length>
using batch_table = std::array<batch_row<T>, Length>;

/// The lanes of one operand in a batch.
struct lane_starts {
  lane_starts(const lanes& shape, const operand& part, index_range batch)
      : count(batch.size()), stride(part.stride) {
    // Only a step along an outer axis but the last needs divisions.
    const index_t extent = shape.outer_extents[shape.outer_rank - 1];
    const index_t step = part.outer_strides[shape.outer_rank - 1];
    for (index_t lane = batch.begin; lane < batch.end;) {
      std::byte* const first = shape.start(part, lane);
      const index_t run = std::min(extent - lane % extent, batch.end - lane);
      for (index_t i = 0; i < run; ++i) starts[lane - batch.begin + i] = first + i * step;
      if (run == tuning::lanes_per_batch) even_step = step;
      lane += run;
    }
  }

  /// Reads the `T` that lies `offset` bytes into each element.
  template <class T>
  void load(index_t length, batch_row<T>* to, index_t offset = 0) const {
    const index_t lanes = count;
    for (index_t i = 0; i < length; ++i) {
      const index_t place = i * stride + offset;
      if (even_step == sizeof(T)) {
        // There are more rows than the processor would follow by itself.
        prefetch_bytes(starts[0] + place, 2 * sizeof to[i], sizeof to[i]);
        const std::byte* const row = starts[0] + place;
#pragma omp simd
        for (index_t lane = 0; lane < tuning::lanes_per_batch; ++lane) {
          to[i][lane] = load_bytes<T>(row + lane * sizeof(T));
        }
        continue;
      }
#pragma GCC unroll 4
      for (index_t lane = 0; lane < lanes; ++lane)
        to[i][lane] = load_bytes<T>(starts[lane] + place);
      std::fill(to[i].begin() + lanes, to[i].end(), T{});
    }
  }

  batch_row<std::byte*> starts;
  index_t count;
  index_t stride;
  index_t even_step = 0;  ///< From each lane to the next, if the batch is full and has only one.
};

/// Calls `f(batch)` until it has had all lanes, on several threads.
template <class Function>
void for_each_batch(const lanes& shape, const Function& f) {
  parallel_ranges(threads_for(shape.size()), shape.count, [&](index_t begin, index_t end) {
    for (index_t first = begin; first < end; first += tuning::lanes_per_batch) {
      f(index_range{first, std::min(first + tuning::lanes_per_batch, end)});
    }
  });
}

}  // namespace stridewise::detail::cpu
