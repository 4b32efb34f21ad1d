#pragma once

#include "core/jobs/compact.hpp"
#include "cuda/compact/mark.cuh"

#include <cstdint>

// How a warp writes the results of a group that has been marked.

namespace stridewise::detail::cuda {

/// The picked positions of a group, counted from its first.
class picked_list {
 public:
  /// `before` counts the group's marks before this thread's.
  __device__ void add(warp_mask marks, int before) {
    const int first = index_in_warp() * warp_threads;
#pragma unroll 1
    for (int place = before + count_ones(marks); marks != 0;) {
      const int bit = bit_width(marks) - 1;
      marks ^= 1U << bit;
      positions_[padded(--place)] = first + bit;
    }
  }

  __device__ int operator[](int place) const { return positions_[padded(place)]; }

 private:
  /// If most are picked, the threads write about a word's bits apart, which would be two banks.
  __device__ static int padded(int place) { return place + place / warp_threads * 2; }

  std::uint16_t positions_[group_length + 2 * warp_threads];
};

/// Writes the results of the `count` positions in the list, after those of `before` others.
template <class Word>
__device__ void emit_group(const compact_job& job, index_t first, const picked_list& list,
                           int count, index_t before) {
  constexpr int batch = sizeof(Word) <= 4 ? 12 : 8;
  const auto room_in = [&](const single_lane& output) {
    return static_cast<int>(max(min(output.length - before, index_t{count}), index_t{0}));
  };
  const int value_count = room_in(job.to);
  const strided_ptr<Word> from{in_global_memory(&job.from.at<Word>(first)), bytes{job.from.stride}};
  const strided_ptr<Word> to{in_global_memory(&job.to.at<Word>(before)), bytes{job.to.stride}};
  const int position_count = room_in(job.positions);
#pragma unroll 1
  for (int place = index_in_warp(); place < max(value_count, position_count);
       place += batch * warp_threads) {
    const auto for_each_before = [&](int end, auto f) {
      unrolled<batch>([&](int i) {
        if (place + i * warp_threads < end) f(i, place + i * warp_threads);
      });
    };
    Word values[batch]{};
    for_each_before(value_count, [&](int i, int own) { values[i] = from[list[own]]; });
    // The positions are written while the values are on their way.
    if (position_count > 0) {
      with_register_for(job.positions.element_size, [&]<class Position>(Position) {
        const strided_ptr<Position> positions{in_global_memory(&job.positions.at<Position>(before)),
                                              bytes{job.positions.stride}};
        for_each_before(position_count, [&](int /*i*/, int own) {
          positions[own] = static_cast<Position>(first) + list[own];
        });
      });
    }
    for_each_before(value_count, [&](int i, int own) { to[own] = values[i]; });
  }
}

/// `in_group` counts the group's marks before this thread's, and `before` those before the group.
__device__ inline void write_ranks(const single_lane& ranks, index_t first, warp_mask marks,
                                   int in_group, index_t before) {
  const int own = index_in_warp();
#pragma unroll 4
  for (int word = 0; word < warp_threads; ++word) {
    const int through = from_thread(in_group, word) +
                        count_ones(from_thread(marks, word) << (warp_threads - 1 - own));
    const index_t position = first + word * warp_threads + own;
    if (position < ranks.length) ranks.put(position, before + through - 1);
  }
}

}  // namespace stridewise::detail::cuda
