#pragma once

#include "cuda/tile/team.cuh"

#include <cuda/atomic>

#include <cstdint>
#include <type_traits>

// How a chunk of a lane learns the result of all those before it, in the same pass and with the
// same bits on every run.
//
// The chunks are the leaves of a fixed tree, whose nodes have at most one child for each member of
// a team. A chunk publishes the result of the largest subtree that ends with it. It needs the
// earlier siblings of itself and of each ancestor. No wait is longer than the tree is deep. Blocks
// start in order, so what is waited for is running.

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

/// The base of an operation whose values must be combined from left to right.
struct not_commutative {};

/// A team's chunk, as a leaf of the tree. `cells` has a result's worth for each team of each block.
template <class Operation, class T = Operation::value_type>
class chunk_tree {
 public:
  __device__ chunk_tree(const Operation& op, const team_member& member, const team_layout& layout,
                        result_cell* cells)
      : op_(op), member_(member), layout_(layout), cells_(cells) {}

  /// Turns results within the chunk into results within the lane. The whole block calls it.
  __device__ void look_back(team_results<T>& own) const {
    const std::uint32_t chunk = member_.chunk();
    int subtree_bits = 0;
    while (child_at(subtree_bits) == last_child()) subtree_bits += digit_bits();
    if (subtree_bits > 0) join_siblings(0, subtree_bits, own);
    if (member_.rank() == 0) publish(cells_of(chunk), own.all);
    join_siblings(subtree_bits, 32 - __clz(static_cast<int>(chunk)), own);
  }

 private:
  static constexpr bool keeps_order =
      is_rounded_sum<Operation> || std::is_base_of_v<not_commutative, Operation>;

  __device__ int member_bits() const { return __ffs(tile_threads) - 1 - layout_.team_bits; }
  /// Each level of the tree stands for so many bits of a chunk's number.
  __device__ int digit_bits() const {
    return keeps_order ? min(member_bits(), ordered_digit_bits) : member_bits();
  }
  __device__ std::uint32_t last_child() const { return (1U << digit_bits()) - 1; }
  __device__ std::uint32_t child_at(int shift) const {
    return member_.chunk() >> shift & last_child();
  }

  __device__ result_cell* cells_of(std::uint32_t chunk) const {
    const index_t block = blockIdx.x - (member_.chunk() - chunk) * layout_.blocks_apart;
    return cells_ + (block * member_.teams() + member_.team()) * words_of<T>{}.size();
  }

  __device__ T await_sibling(int shift, std::uint32_t child) const {
    const std::uint32_t node = (member_.chunk() >> shift & ~last_child()) + child;
    return await<T>(cells_of(((node + 1) << shift) - 1));
  }

  __device__ void put_after(const T& earlier, team_results<T>& own) const {
    own = {op_(earlier, own.before), op_(earlier, own.through), op_(earlier, own.all)};
  }

  /// Each member fetches one sibling from each level.
  __device__ void join_siblings(int first_bit, int end_bit, team_results<T>& own) const
    requires(!keeps_order)
  {
    const std::uint32_t child = member_.rank();
    T found = op_.identity;
    for (int shift = first_bit; shift < end_bit; shift += digit_bits()) {
      if (child < child_at(shift)) found = op_(await_sibling(shift, child), found);
    }
    put_after(member_.combine(op_, found).all, own);
  }

  /// Adds one level after another from the lowest, and each level's siblings from the left. Then
  /// the result at the end of a subtree is, bit for bit, the one before the next.
  __device__ void join_siblings(int first_bit, int end_bit, team_results<T>& own) const
    requires keeps_order
  {
    T* const held = exchange_room<T>();
    const int bits_at_once = digit_bits() << (member_bits() - digit_bits());
    for (int first = first_bit; first < end_bit; first += bits_at_once) {
      const int end = min(first + bits_at_once, end_bit);
      const int own_shift = first + (member_.rank() >> digit_bits()) * digit_bits();
      const std::uint32_t own_child = member_.rank() & last_child();
      if (own_shift < end && own_child < child_at(own_shift)) {
        held[threadIdx.x] = await_sibling(own_shift, own_child);
      }
      __syncthreads();
      const T* siblings = held + member_.team();
      for (int shift = first; shift < end; shift += digit_bits()) {
        const std::uint32_t count = child_at(shift);
        T earlier = op_.identity;
#pragma unroll
        for (std::uint32_t child = 0; child + 1 < 1U << ordered_digit_bits; ++child) {
          if (child < count) earlier = op_(earlier, siblings[child << layout_.team_bits]);
        }
        put_after(earlier, own);
        siblings += member_.teams() << digit_bits();
      }
      __syncthreads();
    }
  }

  const Operation& op_;
  const team_member& member_;
  const team_layout& layout_;
  result_cell* cells_;
};

/// Combines a value from each member of the teams of a lane's chunks, up to this team's. The whole
/// block calls it.
template <class Operation, class T = Operation::value_type>
__device__ team_results<T> combine_along_lane(const Operation& op, const T& own,
                                              const team_member& member, const team_layout& layout,
                                              result_cell* cells) {
  team_results<T> results = member.combine(op, own);
  if (layout.last_chunk > 0) chunk_tree<Operation>{op, member, layout, cells}.look_back(results);
  return results;
}

}  // namespace stridewise::detail::cuda
