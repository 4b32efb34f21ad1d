#pragma once

#include "cuda/block/thread.cuh"

#include <stridewise/pointer/strided_ptr.hpp>

#include <cstdint>

// How a block moves a range of a lane between memory and its registers.

namespace stridewise::detail::cuda {

/// A number of 8, 16 or 32 bits for each of a thread's items, in as few registers as that takes.
template <int Items, int Bits>
class packed {
 public:
  __device__ std::uint32_t operator[](int item) const {
    return opaque(words_[item / per_word]) >> item % per_word * Bits & mask;
  }
  /// Each item is set once.
  __device__ void set(int item, std::uint32_t value) {
    words_[item / per_word] = opaque(words_[item / per_word] + (value << item % per_word * Bits));
  }

 private:
  static constexpr int per_word = 32 / Bits;
  static constexpr std::uint32_t mask = ~0U >> (32 - Bits);
  std::uint32_t words_[divide_up(Items, per_word)]{};
};

/// Counters in shared memory, with a spare for each thread of a warp to bump when it has no item.
template <int Bins>
struct bin_counters {
  alignas(16) std::uint32_t of[Bins + warp_threads];

  __device__ std::uint32_t bump(std::uint32_t bin, bool exists) {
    return atomicAdd(&of[exists ? bin : Bins + threadIdx.x % warp_threads], 1);
  }
};

/// A thread's part of up to `Items` elements for each thread. Each warp has a run of them, and its
/// threads take turns, so that accesses coalesce and the order within a warp is the input's.
template <int Items>
class striped_items {
 public:
  __device__ explicit striped_items(int size)
      : first_(warp_index() * warp_threads * Items + index_in_warp()), left_(size - first_) {}

  /// These two are the same for all threads of a warp.
  __device__ bool full() const { return left_ + first_ % warp_threads >= warp_threads * Items; }
  __device__ bool idle() const { return left_ + first_ % warp_threads <= 0; }

  __device__ int position(int item) const { return first_ + item * warp_threads; }
  __device__ bool has(int item) const { return item * warp_threads < left_; }

  /// Calls `f(item, exists)` for every item, unless the warp has none. A branch on `exists` would
  /// make the one partly filled warp run its items one after another, and hold up the block.
  template <class Function>
  __device__ void each(Function f) const {
    if (full()) {
      unrolled<Items>([&](int item) { f(item, true); });
    } else if (!idle()) {
      unrolled<Items>([&](int item) { f(item, has(item)); });
    }
  }

  /// Items that do not exist get unspecified values.
  template <class T, class Register>
  __device__ void load(strided_ptr<const T> from, Register (&items)[Items]) const {
    // A stride that the compiler knows becomes part of the load instructions.
    if (full() && from.byte_stride() == sizeof(T)) {
      const T* own = from.get() + first_;
      unrolled<Items>([&](int item) { items[item] = own[item * warp_threads]; });
    } else {
      strided_ptr<const T> own{(from + first_).get(),
                               bytes{opaque(from.byte_stride() * warp_threads)}};
      unrolled<Items>([&](int item) {
        items[item] = has(item) ? *own : 0;
        ++own;
      });
    }
  }

  /// Each item becomes its own position, counted from `begin`.
  template <class Index, class T>
  __device__ void number(Index begin, T (&items)[Items]) const {
    // NOLINTNEXTLINE(bugprone-misplaced-widening-cast): an `Index` holds every position.
    unrolled<Items>([&](int item) { items[item] = static_cast<T>(begin + position(item)); });
  }

  /// Adds 1 to `counters[bin_of(item)]` for each item.
  template <int Bins, class BinOf>
  __device__ void count(bin_counters<Bins>& counters, BinOf bin_of) const {
    each([&](int item, bool exists) { counters.bump(bin_of(item), exists); });
  }

  /// Puts each item where the cursor of its bin points, in no particular order within a bin.
  template <int Bins, class BinOf, class ValueOf, class T>
  __device__ void scatter(bin_counters<Bins>& cursors, BinOf bin_of, ValueOf value_of,
                          T* target) const {
    // Several atomics are in flight before the first of their stores.
    constexpr int batch = 4;
    const auto in_batches = [&](auto exists) {
      unrolled<divide_up(Items, batch)>([&](int number) {
        std::uint32_t places[batch];
        const auto in_batch = [&](auto f) {
          unrolled<batch>([&](int i) {
            if (number * batch + i < Items) f(number * batch + i, places[i]);
          });
        };
        in_batch([&](int item, std::uint32_t& place) {
          place = cursors.bump(bin_of(item), exists(item));
        });
        in_batch([&](int item, std::uint32_t place) {
          if (exists(item)) target[place] = static_cast<T>(value_of(item));
        });
      });
    };
    if (full()) {
      in_batches([](int) { return true; });
    } else if (!idle()) {
      in_batches([&](int item) { return has(item); });
    }
  }

 private:
  int first_;
  int left_;
};

/// The block stores `value_at(i)` to `target[i]` for each `i` below `size`.
template <class T, class Function>
__device__ void store_by_block(T* target, int size, Function value_at) {
  constexpr int batch = 4;
  // Skewed so that each warp's stores fill whole cache lines.
  const auto skew = static_cast<int>(reinterpret_cast<std::uintptr_t>(target) / sizeof(T));
  int i = (thread_index() - skew % warp_threads) & (block_threads - 1);
#pragma unroll 1
  for (target += i; i + (batch - 1) * block_threads < size;
       i += batch * block_threads, target += batch * block_threads) {
    T values[batch];
    unrolled<batch>([&](int j) { values[j] = static_cast<T>(value_at(i + j * block_threads)); });
    unrolled<batch>([&](int j) { target[j * block_threads] = values[j]; });
  }
#pragma unroll 1
  for (; i < size; i += block_threads, target += block_threads)
    *target = static_cast<T>(value_at(i));
}

}  // namespace stridewise::detail::cuda
