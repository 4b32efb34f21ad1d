#pragma once

#include "core/numbers/arithmetic.hpp"
#include "cuda/tile/plan.hpp"

#include <stridewise/detail/memory_access.hpp>

#include <cuda_pipeline_primitives.h>

#include <array>
#include <cstdint>
#include <type_traits>

namespace stridewise::detail::cuda {

template <class Slot>
__device__ Slot* shared_tile() {
  extern __shared__ uint4 tile_memory[];
  return reinterpret_cast<Slot*>(tile_memory);
}

/// A thread's way through its block's tile, for one operand.
class tile_cursor {
 public:
  template <int Operands>
  __device__ tile_cursor(const tile_plan<Operands>& plan, int operand,
                         std::uint32_t block = blockIdx.x)
      : walk_(&plan.walks[operand]), first_(walk_->origin), room_(plan.room), guards_(plan.guards) {
    std::uint32_t rest = block;
#pragma unroll 1
    for (int i = 0; i < plan.grid_rank; ++i) {
      const auto& axis = plan.grid[i];
      const auto [quotient, position] = axis.tiles.divide_small(rest);
      first_ += position * axis.strides[operand];
      room_ -= position == axis.last ? axis.shortfall : 0;
      rest = quotient;
    }
    rest = threadIdx.x;
#pragma unroll 1
    for (int i = 0; i < walk_->thread_rank; ++i) {
      const auto& [threads, unit] = walk_->thread_axes[i];
      const auto [quotient, position] = threads.divide_small(rest);
      first_ += position * unit.offset;
      slot_ += position * unit.slot;
      room_ -= position * unit.coordinates;
      rest = quotient;
    }
    if (rest != 0) room_ -= nowhere;
  }

  __device__ bool lands_inside(int step) const {
    return (~(room_ - walk_->steps[step].coordinates) & guards_) == 0;
  }

  /// How many positions lie beyond the thread's first one along axis 0, if that lands inside.
  __device__ int room_on_first_axis() const {
    return static_cast<int>(room_ & ((guards_ & -guards_) - 1));
  }

  /// Calls `write(step, read(step))` for each step that lands inside the view, with a batch of
  /// reads in flight together.
  template <int Batch, class Read, class Write>
  __device__ void move_each(Read read, Write write) const {
    const auto move_batch = [&]<int Count>(std::integral_constant<int, Count>, int first,
                                           auto wanted) {
      decltype(read(0)) batch[Count];
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        if (wanted(first + i)) batch[i] = read(first + i);
      }
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        if (wanted(first + i)) write(first + i, batch[i]);
      }
    };
    int first = 0;
    // The last step goes furthest on every axis. Without tests, a step takes half the instructions.
    if (lands_inside(walk_->step_count - 1)) {
#pragma unroll
      for (; first < max_steps; first += Batch) {
        if (first + Batch > walk_->step_count) break;
        move_batch(std::integral_constant<int, Batch>{}, first, [](int) { return true; });
      }
    }
    if (!lands_inside(0)) return;
#pragma unroll 1
    for (; first < walk_->step_count; first += 4) {
      move_batch(std::integral_constant<int, 4>{}, first,
                 [&](int step) { return lands_inside(step); });
    }
  }

  /// Calls `f(step)` likewise.
  template <class Function>
  __device__ void for_each_step(Function f) const {
    move_each<8>([](int) { return 0; }, [&](int step, int) { f(step); });
  }

  template <class T>
  __device__ T* element(int step) const {
    return reinterpret_cast<T*>(first_ + walk_->steps[step].offset);
  }

  /// For a walk that starts from address 0.
  __device__ index_t offset(int step) const {
    return static_cast<index_t>(reinterpret_cast<std::intptr_t>(element<std::byte>(step)));
  }

  template <class Slot>
  __device__ Slot* slot(int step) const {
    return static_cast<Slot*>(__cvta_shared_to_generic(slot_ + walk_->steps[step].slot));
  }

 protected:
  const tile_walk* walk_;
  std::byte* first_;
  std::uint32_t slot_ = __cvta_generic_to_shared(shared_tile<uint4>());
  std::uint32_t room_;
  std::uint32_t guards_;
};

/// What holds an element of a tile in shared memory.
template <int Size>
using slot_of = std::conditional_t<Size == 32, std::array<uint4, 2>,
                                   std::conditional_t<Size == 16, uint4, unsigned_of<Size>>>;

inline constexpr int word_sizes[] = {1, 2, 4, 8, 16};

/// Calls `f` with a zero of a type of one of those sizes.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Function>
STRIDEWISE_HOST_DEVICE auto with_word(index_t size, Function f) {
  return size == sizeof(uint4) ? f(uint4{}) : with_unsigned(size, f);
}

/// The type of the elements that a tile is loaded from or stored to.
struct stored_type {
  dtype type;
  bool is_narrower;  ///< Than a slot. If not, the bits are moved as they are.
};

inline stored_type stored_as(const arithmetic& math, dtype type) {
  return {type, type != dtype::opaque && size_of(type) < size_of(math.accumulator)};
}

/// Starts to fill the slots of the elements that lie inside the view.
template <class Slot>
__device__ void load_tile(const tile_cursor& from, stored_type stored) {
  if (!stored.is_narrower) {
    // These pass through no register, so the whole tile is in flight at once.
    from.for_each_step([&](int step) {
      __pipeline_memcpy_async(from.slot<Slot>(step), from.element<Slot>(step), sizeof(Slot));
    });
  } else if constexpr (sizeof(Slot) <= 8) {
    with_narrower_input<Slot>(stored.type, [&]<class Stored>(Stored) {
      from.move_each<16>(
          [&](int step) { return *from.element<Stored>(step); },
          [&](int step, Stored number) { *from.slot<Slot>(step) = widen<Slot>(number); });
    });
  }
}

/// Waits for the whole block's `load_tile`.
__device__ inline void await_tile() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

template <class Slot>
__device__ void store_tile(const tile_cursor& to, stored_type stored) {
  const auto read = [&](int step) { return *to.slot<Slot>(step); };
  if (!stored.is_narrower) {
    to.move_each<32 / sizeof(Slot) < 4 ? 4 : 32 / sizeof(Slot)>(
        read, [&](int step, Slot bits) { *to.element<Slot>(step) = bits; });
  } else if constexpr (sizeof(Slot) == 4) {
    with_narrower_output(stored.type, [&]<class Stored>(Stored) {
      to.move_each<8>(
          read, [&](int step, Slot bits) { *to.element<Stored>(step) = narrow<Stored>(bits); });
    });
  }
}

}  // namespace stridewise::detail::cuda
