#pragma once

#include "cuda/sort/block.cuh"

#include <stridewise/pointer/strided_ptr.hpp>

#include <cstdint>

// How a block moves a range of a lane between memory and its registers.

namespace stridewise::detail::cuda {

/// A thread's small numbers, several to a register.
template <int Items, int Bits>
class packed {
 public:
  __device__ std::uint32_t operator[](int item) const {
    return opaque(words_[item / per_word]) >> item % per_word * Bits & ((1U << Bits) - 1);
  }
  __device__ void add(int item, std::uint32_t value) {
    words_[item / per_word] = opaque(words_[item / per_word] + (value << item % per_word * Bits));
  }

  __device__ void set_byte(int item, std::uint32_t value) {
    static_assert(Bits == 8);
    const int nibble = item % per_word * 4;
    std::uint32_t& word = words_[item / per_word];
    word = opaque(__byte_perm(word, value, (0x3210 & ~(0xf << nibble)) | 4 << nibble));
  }

  /// Takes the numbers for places, and puts each item at its own.
  template <class Register, class T>
  __device__ void scatter(const Register (&from)[Items], T* to) const {
    unrolled<Items>([&](int item) { to[(*this)[item]] = static_cast<T>(from[item]); });
  }

 private:
  static constexpr int per_word = 32 / Bits;
  std::uint32_t words_[Items / per_word]{};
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
      strided_ptr<const T> own = own_items(from);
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

  template <class Register, class T>
  __device__ void store(const Register (&items)[Items], strided_ptr<T> to) const {
    strided_ptr<T> own = own_items(to);
    unrolled<Items>([&](int item) {
      if (has(item)) *own = static_cast<T>(items[item]);
      ++own;
    });
  }

  /// Adds 1 to `counters[bin_of(item)]` for each item.
  template <int Bins, class BinOf>
  __device__ void count(bin_counters<Bins>& counters, BinOf bin_of) const {
    each([&](int item, bool exists) { counters.bump(bin_of(item), exists); });
  }

  /// Puts each item where the cursor of its bin points, in no particular order within a bin.
  template <int Bins, class BinOf, class Register, class T>
  __device__ void scatter(bin_counters<Bins>& cursors, BinOf bin_of, const Register (&items)[Items],
                          T* target) const {
    // Stores lag a few items behind, so that several atomics are in flight.
    constexpr int lag = 3;
    std::uint32_t places[Items]{};
    bool due[Items]{};
    const auto store = [&](int item) {
      if (due[item]) target[places[item]] = static_cast<T>(items[item]);
    };
    each([&](int item, bool exists) {
      places[item] = cursors.bump(bin_of(item), exists);
      due[item] = exists;
      if (item >= lag) store(item - lag);
      if (item == Items - 1) unrolled<lag>([&](int last) { store(Items - lag + last); });
    });
  }

 private:
  template <class T>
  __device__ strided_ptr<T> own_items(strided_ptr<T> all) const {
    return {(all + first_).get(), bytes{opaque(all.byte_stride() * warp_threads)}};
  }

  int first_;
  int left_;
};

/// One thread starts dense elements on their way to the L2 cache, where the GPU can do that.
template <class T>
__device__ void prefetch([[maybe_unused]] strided_ptr<const T> from, [[maybe_unused]] int count) {
#if __CUDA_ARCH__ >= 900
  constexpr int grain = 16;
  const auto first = reinterpret_cast<std::uintptr_t>(from.get()) + grain - 1;
  const int length = (count * int{sizeof(T)} - grain) & -grain;
  if (from.byte_stride() != sizeof(T) || length <= 0) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first - first % grain),
               "r"(length));
#endif
}

/// The block starts every other element, and so all those that share sectors, on that way.
template <class T>
__device__ void prefetch_by_block(strided_ptr<T> from, int count) {
#pragma unroll 1
  for (int i = 2 * thread_index(); i < count; i += 2 * block_threads) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(&from[i]));
  }
}

/// The block stores `value_at(i)` to `target[i]` for each `i` below `size`.
template <class T, class Function>
__device__ void store_by_block(strided_ptr<T> target, int size, Function value_at) {
  // Skewed so that each warp's stores to a dense target fill whole cache lines.
  const auto skew = static_cast<int>(reinterpret_cast<std::uintptr_t>(target.get()) / sizeof(T));
  const auto store = [&](auto to) {
    constexpr int batch = 4;
    int i = (thread_index() - skew % warp_threads) & (block_threads - 1);
#pragma unroll 1
    for (to += i; i + (batch - 1) * block_threads < size;
         i += batch * block_threads, to += batch * block_threads) {
      T values[batch];
      unrolled<batch>([&](int j) { values[j] = value_at(i + j * block_threads); });
      unrolled<batch>([&](int j) { to[j * block_threads] = values[j]; });
    }
#pragma unroll 1
    for (; i < size; i += block_threads, to += block_threads) *to = value_at(i);
  };
  target.byte_stride() == sizeof(T) ? store(target.get()) : store(target);
}

}  // namespace stridewise::detail::cuda
