#pragma once

#include "cuda/tile/cursor.cuh"
#include "cuda/tile/lane_tiles.hpp"

#include <array>
#include <cstdint>

namespace stridewise::detail::cuda {

/// The argument of a kernel that works along lanes.
struct lane_arguments {
  lane_arguments(const arithmetic_job& job, const lane_tiles& tiles)
      : math(job.math),
        from(stored_as(math, math.from)),
        to(stored_as(math, math.to)),
        teams(tiles.teams()),
        plan(tiles.plan(job)) {}

  arithmetic math;
  stored_type from;
  stored_type to;
  team_layout teams;
  tile_plan<2> plan;
};

template <class T>
using words_of = std::array<std::uint32_t, sizeof(T) / 4>;

/// The value of the thread at `place` in the warp.
template <class T>
__device__ T shuffle(const T& value, int place) {
  auto words = with_bits_of<words_of<T>>(value);
  for (std::uint32_t& word : words) word = __shfl_sync(whole_warp, word, place);
  return with_bits_of<T>(words);
}

template <int Size>
__device__ void* exchange_slots() {
  __shared__ uint4 slots[tile_threads * Size / sizeof(uint4)];
  return slots;
}

/// Shared memory for a value from each thread. A kernel may have several types of wide value, which
/// therefore all have the same.
template <class T>
__device__ T* exchange_room() {
  constexpr int widest = 48;
  static_assert(sizeof(T) <= widest);
  return static_cast<T*>(exchange_slots<sizeof(T) <= 8 ? sizeof(T) : widest>());
}

template <class T>
struct team_results {
  T before;   ///< Of the members before this one.
  T through;  ///< Of those and this one.
  T all;
};

/// A thread's place in its team.
class team_member {
 public:
  __device__ explicit team_member(const team_layout& layout)
      : layout_(&layout),
        chunk_(
            layout.by_chunks.divide_small(layout.by_blocks_apart.divide_small(blockIdx.x).quotient)
                .remainder) {}

  __device__ int teams() const { return 1 << layout_->team_bits; }
  __device__ int team() const { return static_cast<int>(threadIdx.x) & (teams() - 1); }
  __device__ int rank() const { return static_cast<int>(threadIdx.x) >> layout_->team_bits; }
  /// Counted along the lane.
  __device__ std::uint32_t chunk() const { return chunk_; }
  /// Where its runs start in their lanes.
  __device__ index_t position() const {
    return index_t{chunk_} * layout_->length + rank() * layout_->run_length;
  }

  /// Calls `f(slots, length)` for this member's run in each round. The whole block takes part in
  /// every round, some threads with a length of 0.
  template <class Slot, class Function>
  __device__ void for_each_run(Function f) const {
    const int length = chunk_ == layout_->last_chunk ? layout_->last_length : layout_->length;
    const int begin = rank() * layout_->run_length;
    const int own = max(min(length - begin, layout_->run_length), 0);
#pragma unroll 1
    for (int first = 0; first < layout_->lanes; first += tile_threads) {
      const int lane = first + team();
      f(shared_tile<Slot>() + lane * layout_->pitch + begin, lane < layout_->lanes ? own : 0);
    }
  }

  /// Combines a value from each member, in a fixed order. The whole block calls it.
  ///
  /// Each step joins parts of the team, and a part's last result is its total in the next. So a sum
  /// never falls from one member to the next unless that member's is negative.
  template <class Operation, class T = Operation::value_type>
  __device__ team_results<T> combine(const Operation& op, T value) const {
    if (teams() == tile_threads) return {op.identity, value, value};
    const int thread = static_cast<int>(threadIdx.x);
    const int place = thread % warp_threads;
    T before_in_warp = op.identity;
    if (teams() < warp_threads) {
#pragma unroll
      for (int half = 1; half < warp_threads; half *= 2) {
        if (half < teams()) continue;
        const T lower_half = shuffle(value, (place & -half) - teams() + team());
        if ((place & half) != 0) value = op(lower_half, value);
      }
      const T earlier = shuffle(value, place - teams());
      if (place >= teams()) before_in_warp = earlier;
    }

    // In each warp, the team's last member now holds the warp's result.
    T* const held = exchange_room<T>();
    held[thread] = value;
    __syncthreads();
    const int apart = max(teams(), warp_threads);
    T earlier_warps = op.identity;
    T all = op.identity;
#pragma unroll
    for (int warp = 0; warp < tile_threads / warp_threads; ++warp) {
      const int holder = (warp + 1) * apart - teams() + team();
      if (holder >= tile_threads) continue;
      if ((holder ^ thread) < apart) earlier_warps = all;
      all = op(all, held[holder]);
    }
    __syncthreads();
    return {op(earlier_warps, before_in_warp), op(earlier_warps, value), all};
  }

 private:
  const team_layout* layout_;
  std::uint32_t chunk_;
};

/// Of a loop over numbers. A scaled product takes too many instructions to gain from it.
template <class Operation>
inline constexpr int unrolling = is_scaled<Operation> ? 1 : 8;

/// Combines the numbers of a run.
template <class Operation, class Slot, class T = Operation::value_type>
__device__ T fold_run(const Operation& op, const Slot* run, int length) {
  using number = Operation::number_type;
  T total = op.identity;
#pragma unroll unrolling < Operation>
  for (int i = 0; i < length; ++i) total = op(total, op.enter(with_bits_of<number>(run[i])));
  return total;
}

}  // namespace stridewise::detail::cuda
