#pragma once

#include "cuda/tile/team.cuh"

#include <cuda/atomic>

#include <cstdint>

// How a piece of a lane learns the result of all those before it, in the same pass and with the
// same bits on every run.
//
// The pieces are the leaves of a fixed tree, whose nodes have one child for each member of a team.
// A piece publishes the result of the largest subtree that ends with it. It needs the earlier
// siblings of itself and of each ancestor, and each member fetches one of those from each level. No
// wait is longer than the tree is deep. Blocks start in order, so what is waited for is running.

namespace stridewise::detail::cuda {

/// Half is a word of a result, and half says that it is there, so no fence is needed. Starts as 0.
using result_cell = std::uint64_t;

template <class T>
__device__ void publish(result_cell* cells, const T& result) {
  for (const std::uint32_t word : with_bits_of<words_of<T>>(result)) {
    const ::cuda::atomic_ref<result_cell, ::cuda::thread_scope_device> cell{*cells++};
    cell.store(result_cell{1} << 32 | word, ::cuda::memory_order_relaxed);
  }
}

template <class T>
__device__ T await(result_cell* cells) {
  for (;; __nanosleep(20)) {
    words_of<T> words;
    bool complete = true;
    for (result_cell* place = cells; std::uint32_t& word : words) {
      const ::cuda::atomic_ref<result_cell, ::cuda::thread_scope_device> cell{*place++};
      const result_cell seen = cell.load(::cuda::memory_order_relaxed);
      complete &= seen != 0;
      word = static_cast<std::uint32_t>(seen);
    }
    if (complete) return with_bits_of<T>(words);
  }
}

/// Takes the result of the team's own piece, and returns that of all earlier ones. `cells` has a
/// result's worth for each team of each block. The whole block calls it.
template <class Operation, class T = Operation::value_type>
__device__ T look_back(const Operation& op, const team_member& member, const team_layout& layout,
                       result_cell* cells, T own) {
  const int digit_bits = __ffs(tile_threads) - 1 - layout.team_bits;
  const std::uint32_t last_child = (1U << digit_bits) - 1;
  const std::uint32_t piece = member.piece();
  const auto cells_of = [&](std::uint32_t earlier) {
    const index_t block = blockIdx.x - (piece - earlier) * layout.blocks_apart;
    return cells + (block * member.teams() + member.team()) * words_of<T>{}.size();
  };

  const std::uint32_t child = member.rank();
  const auto siblings_between = [&](int first_bit, int end_bit) {
    T found = op.identity;
    for (int shift = first_bit; shift < end_bit; shift += digit_bits) {
      const std::uint32_t node = piece >> shift;
      if (child >= (node & last_child)) continue;
      found = op(await<T>(cells_of((((node & ~last_child) + child + 1) << shift) - 1)), found);
    }
    return member.combine(op, found).all;
  };

  int subtree_bits = 0;
  while ((piece >> subtree_bits & last_child) == last_child) subtree_bits += digit_bits;
  const T near = subtree_bits == 0 ? op.identity : siblings_between(0, subtree_bits);
  if (member.rank() == 0) publish(cells_of(piece), op(near, own));
  return op(siblings_between(subtree_bits, 32 - __clz(static_cast<int>(piece))), near);
}

}  // namespace stridewise::detail::cuda
