#pragma once

#include "cuda/select/candidate_lane.cuh"
#include "cuda/select/radix_plan.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {

/// A thread's codes of a tile. A warp holds neighbouring keys, a row of them in each item.
template <class Code>
struct code_tile {
  static constexpr int items = 64 / sizeof(Code);
  static constexpr int length = items * select_threads;

  /// For the tile that begins at `begin` of `size` codes.
  __device__ code_tile(int begin, int size)
      : first(begin + warp_index() * items * warp_threads + index_in_warp()),
        count((size - first + warp_threads - 1) >> bits_for(warp_threads)),
        is_idle(first - index_in_warp() >= size) {}

  /// Calls `f(code, item)` for each that exists.
  template <class Function>
  __device__ void for_each(Function f) const {
    unrolled<items>([&](int j) {
      if (j < count) f(codes[j], j);
    });
  }

  int first;     ///< The number of the thread's first code in its chunk.
  int count;     ///< Of the thread's codes, if that is from 0 to `items`.
  bool is_idle;  ///< Whether the whole warp has none.
  Code codes[items];
};

/// The part of a lane that this block reads.
template <class Code>
struct chunk {
  using tile = code_tile<Code>;

  __device__ chunk(const candidates& from, const radix_plan& plan)
      : lane_index(plan.chunks == 1 ? blockIdx.x : blockIdx.x % (gridDim.x / plan.chunks)),
        index(plan.chunks == 1 ? 0 : blockIdx.x / (gridDim.x / plan.chunks)),
        begin(index * plan.chunk_length),
        size(static_cast<int>(min(plan.chunk_length, from.shape.length - begin))),
        lane(from, lane_index) {}

  __device__ void load(tile& own) const {
    lane.load(begin + own.first, warp_threads, own.count, own.codes);
  }

  /// Neighbouring blocks take neighbouring lanes, which may share their cache lines.
  unsigned lane_index;
  unsigned index;  ///< In the lane.
  index_t begin;
  int size;
  candidate_lane<Code> lane;
};

}  // namespace stridewise::detail::cuda
