#pragma once

#include "core/jobs/compact.hpp"
#include "core/numbers/conversion.hpp"
#include "cuda/block/thread.cuh"

#include <stridewise/pointer/strided_ptr.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

// How a warp finds the picked positions of a group.

namespace stridewise::detail::cuda {

/// A warp marks so many positions at a time: a word of the bitmap for each thread.
constexpr int group_length = warp_threads * warp_threads;

/// For a whole group of aligned bytes with no gaps.
__device__ inline warp_mask mark_nonzero_bytes(const std::byte* group) {
  const auto* const own = reinterpret_cast<const uint4*>(group) + 2 * index_in_warp();
  const uint4 low = own[0];
  const uint4 high = own[1];
  warp_mask marks = 0;
#pragma unroll
  for (const std::uint32_t four : {high.w, high.z, high.y, high.x, low.w, low.z, low.y, low.x}) {
    const std::uint32_t top_bits = (((four & 0x7f7f7f7f) + 0x7f7f7f7f) | four) & 0x80808080;
    marks = marks << 4 | top_bits * 0x204081 >> 28;  // The product gathers the four bits.
  }
  return marks;
}

/// Marks the keys that differ from the one before, or else from 0. A key past the end repeats the
/// last.
template <class Key>
__device__ warp_mask mark_keys(const compact_job& job, index_t first) {
  constexpr int batch = 8;
  const key_order<Key> order = job.parts.order.as<Key>();
  const bool compares_neighbours = job.picks == compact_job::rule::starts_run;
  const int own = index_in_warp();
  const auto last = static_cast<int>(min(job.keys.length - first, index_t{group_length})) - 1;
  warp_mask marks = 0;
#pragma unroll 1
  for (index_t part = 0; part < job.parts.count; ++part) {
    const strided_ptr<Key> keys{in_global_memory(&job.keys.at<Key>(first)) + part,
                                bytes{job.keys.stride}};
    code_for<Key> earlier = order.canonical(compares_neighbours && first > 0 ? keys[-1] : 0);
#pragma unroll 1
    for (int word = 0; word * warp_threads <= last; word += batch) {
      Key loaded[batch];
      unrolled<batch>([&](int i) { loaded[i] = keys[min((word + i) * warp_threads + own, last)]; });
      unrolled<batch>([&](int i) {
        const code_for<Key> code = order.canonical(loaded[i]);
        code_for<Key> other = earlier;
        if (compares_neighbours) {
          other = from_thread(own == warp_threads - 1 ? earlier : code, own + warp_threads - 1);
          earlier = code;
        }
        const warp_mask differing = warp_ballot(code != other);
        if (own == word + i) marks |= differing;
      });
    }
  }
  const int room = last + 1 - own * warp_threads;
  return room >= warp_threads ? marks : marks & ((1U << max(room, 0)) - 1);
}

/// As `mark_keys`, for a whole group of aligned keys of one part, with no gaps.
template <class Key>
__device__ warp_mask mark_dense_keys(const compact_job& job, index_t first) {
  constexpr int width = sizeof(uint4) / sizeof(Key);
  constexpr int loads = warp_threads / width;
  constexpr int batch = std::min(loads, 8);
  const key_order<Key> order = job.parts.order.as<Key>();
  const bool compares_neighbours = job.picks == compact_job::rule::starts_run;
  const int own = index_in_warp();
  const Key* const keys = in_global_memory(&job.keys.at<Key>(first));
  code_for<Key> earlier = order.canonical(compares_neighbours && first > 0 ? keys[-1] : 0);

  warp_mask by_load = 0;  // The marks of this thread's keys, which lie apart.
#pragma unroll 1
  for (int load = 0; load < loads; load += batch) {
    uint4 vectors[batch];
    unrolled<batch>([&](int i) {
      vectors[i] = reinterpret_cast<const uint4*>(keys)[(load + i) * warp_threads + own];
    });
    unrolled<batch>([&](int i) {
      const auto loaded = with_bits_of<std::array<Key, width>>(vectors[i]);
      const code_for<Key> last = order.canonical(compares_neighbours ? loaded.back() : 0);
      code_for<Key> other =
          from_thread(own == warp_threads - 1 ? earlier : last, own + warp_threads - 1);
      earlier = last;
      warp_mask differing = 0;
      unrolled<width>([&](int j) {
        const code_for<Key> code = order.canonical(loaded[j]);
        if (code != other) differing |= 1U << j;
        if (compares_neighbours) other = code;
      });
      by_load |= differing << (load + i) * width;
    });
  }

  warp_mask marks = 0;
  unrolled<loads>([&](int i) {
    const warp_mask theirs = from_thread(by_load, own % width * loads + i);
    marks |= (theirs >> own / width * width & ((1U << width) - 1)) << i * width;
  });
  return marks;
}

/// This thread's word of the marks of the group that starts at `first`.
__device__ inline warp_mask mark_group(const compact_job& job, index_t first) {
  const bool finds_runs = job.picks == compact_job::rule::starts_run;
  const bool is_dense = job.parts.count == 1 && job.keys.stride == job.parts.size &&
                        job.keys.origin.bits() % sizeof(uint4) == 0 &&
                        first + group_length <= job.keys.length;
  if (is_dense && !finds_runs && job.parts.size == 1) {
    return mark_nonzero_bytes(in_global_memory(&job.keys.at<std::byte>(first)));
  }
  const warp_mask marks = with_unsigned(job.parts.size, [&]<class Key>(Key) {
    return is_dense ? mark_dense_keys<Key>(job, first) : mark_keys<Key>(job, first);
  });
  return finds_runs && first == 0 && index_in_warp() == 0 ? marks | 1 : marks;
}

}  // namespace stridewise::detail::cuda
