#pragma once

#include "cuda/select/candidate_lane.cuh"
#include "cuda/select/radix_kernels.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {

/// A thread's codes of a tile. A warp holds neighbouring keys, a row of them in each item. Items
/// beyond the end repeat the last code, so only what counts codes need know of them.
template <class Form>
struct code_tile {
  using code_type = Form::code;
  static constexpr int items = Form::items;
  static constexpr int length = items * Form::threads;

  /// For the tile that begins at `begin` of `size` codes.
  __device__ code_tile(int begin, int size)
      : first(begin + warp_index() * items * warp_threads + index_in_warp()),
        repeats(min(max(items - ((size - first + warp_threads - 1) >> bits_for(warp_threads)), 0),
                    items)),
        is_idle(first - index_in_warp() >= size) {}

  template <class Function>
  __device__ void for_each(Function f) const {
    unrolled<items>([&](int j) { f(codes[j]); });
  }

  /// The number of the first code in the row whose index is this thread's in its warp.
  __device__ int start_of_own_row() const { return first + index_in_warp() * (warp_threads - 1); }

  /// A bit for each item that is no repeat.
  __device__ std::uint32_t real_items() const { return (1U << (items - repeats)) - 1; }

  /// A bit for each of those for which `holds(item)`.
  template <class Predicate>
  __device__ std::uint32_t items_where(Predicate holds) const {
    std::uint32_t found = 0;
    unrolled<items>([&](int j) {
      if (holds(j)) found |= 1U << j;
    });
    return found & real_items();
  }

  /// Adds 1 to `bins[bin_of(code)]` for each of them.
  template <class Function>
  __device__ void count_in(std::uint32_t* bins, Function bin_of) const {
    for_each([&](code_type code) { atomicAdd(&bins[bin_of(code)], 1); });
    if (repeats > 0) atomicSub(&bins[bin_of(codes[items - 1])], repeats);
  }

  int first;  ///< The number of the thread's first code in its chunk.
  int repeats;
  bool is_idle;  ///< Whether the whole warp has only repeats.
  code_type codes[items];
};

/// The part of a lane that this block reads.
template <class Form, bool Prunable>
struct chunk {
  using tile = code_tile<Form>;

  __device__ chunk(const candidates& from, const radix_plan& plan)
      : lane_index(plan.chunks == 1 ? blockIdx.x : blockIdx.x % (gridDim.x / plan.chunks)),
        index(plan.chunks == 1 ? 0 : blockIdx.x / (gridDim.x / plan.chunks)),
        begin(index * plan.chunk_length),
        size(static_cast<int>(min(plan.chunk_length, from.shape.length - begin))),
        cached(plan.cached_tiles * tile::length),
        lane(from, lane_index) {}

  /// Reads the lane, and keeps what fits the cache. Each thread has places of its own there.
  __device__ void load_first(tile& own) const {
    lane.load(begin, own.first, warp_threads, size - 1, own.codes);
    if (!is_cached(own)) return;
    unrolled<tile::items>([&](int j) { cache()[own.first + j * warp_threads] = own.codes[j]; });
  }

  /// An idle warp gets any codes.
  __device__ void load_again(tile& own) const {
    if (!is_cached(own)) return lane.load(begin, own.first, warp_threads, size - 1, own.codes);
    unrolled<tile::items>([&](int j) { own.codes[j] = cache()[own.first + j * warp_threads]; });
  }

  __device__ bool is_cached(const tile& own) const { return Form::is_large && own.first < cached; }
  __device__ static auto* cache() { return &in_shared_memory<typename Form::code>(); }

  /// Neighbouring blocks take neighbouring lanes, which may share their cache lines.
  unsigned lane_index;
  unsigned index;  ///< In the lane.
  index_t begin;
  int size;
  int cached;  ///< How many of its first codes stay in shared memory.
  candidate_lane<typename Form::code, Prunable> lane;
};

}  // namespace stridewise::detail::cuda
