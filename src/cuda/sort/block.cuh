#pragma once

#include "core/jobs.hpp"
#include "cuda/sort/tuning.hpp"

#include <stridewise/pointer/strided_ptr.hpp>

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_scan.cuh>

#include <cstdint>

// What the threads of a warp or a block do together.

namespace stridewise::detail::cuda {

inline constexpr unsigned whole_warp = ~0U;

/// Its size is set by the launch.
extern __shared__ uint4 shared_memory[];

/// Volatile, or the compiler hoists all that every step derives from it out of the kernel's main
/// loop, and runs out of registers.
__device__ inline int thread_index() {
  int index = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(0 <= index && index < max_block_threads);
  return index;
}
__device__ inline int warp_index() { return thread_index() / warp_threads; }
__device__ inline int index_in_warp() { return thread_index() % warp_threads; }

/// Each of the first threads looks after one bucket.
__device__ inline bool has_bucket() { return thread_index() < max_fan_out; }

/// The last thread, which has none, finds the block's next work.
template <int Threads = block_threads>
__device__ bool is_scout() {
  return thread_index() == Threads - 1;
}

template <class T, int Threads = block_threads>
using block_scan = cub::BlockScan<T, Threads, cub::BLOCK_SCAN_WARP_SCANS>;

/// Hides how a value was made, so that the compiler keeps no multiples of it across a loop.
__device__ inline index_t opaque(index_t value) {
  asm volatile("" : "+l"(value));
  return value;
}
__device__ inline std::uint32_t opaque(std::uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// Calls `f(0)` to `f(Count - 1)` with constants, which keeps arrays in registers.
template <int Count, class Function>
__device__ void unrolled(Function f) {
#pragma unroll
  for (int i = 0; i < Count; ++i) f(i);
}

/// Calls `f(zero, word)` for each word of an element; `zero` has the word's type.
template <class Function>
__device__ void for_each_word(const words& element, Function f) {
  for (int word = 0; word < element.count; ++word) {
    with_unsigned(element.size, [&](auto zero) { f(zero, word); });
  }
}

/// The first index in [`begin`, `end`) for which `holds`, as it does for all after it; else `end`.
template <class Predicate>
__device__ int first_where(int begin, int end, Predicate holds) {
  while (begin < end) {
    const int middle = begin + (end - begin) / 2;
    if (holds(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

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
class thread_share {
 public:
  __device__ explicit thread_share(int size)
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

/// The threads of the warp whose `bucket` is the same as this one's.
__device__ inline unsigned peers_of(unsigned bucket) {
  // The compiler's own code for this is twice as long.
  const auto agreeing_on = [&](int bit) {
    unsigned threads = 0;
    asm volatile(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff;"
        "  @!set not.b32 %0, %0; }"
        : "=r"(threads)
        : "r"(bucket & 1U << bit));
    return threads;
  };
  unsigned peers = whole_warp;
#pragma unroll
  for (int bit = 0; 1 << bit < max_fan_out; bit += 2) {
    const unsigned first = agreeing_on(bit);
    const unsigned second = agreeing_on(bit + 1);
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(first), "r"(second));  // a & b & c
  }
  return peers;
}

__device__ inline int count_before(unsigned peers) {
  return __popc(peers & ((1U << index_in_warp()) - 1));
}

/// Each thread of a warp takes the next number of its `bucket`, the lower threads first.
template <class Count>
__device__ std::uint32_t take_in_order(Count* cursors, std::uint32_t bucket) {
  const unsigned peers = peers_of(bucket);
  __syncwarp();
  const std::uint32_t number = cursors[bucket] + count_before(peers);
  __syncwarp();
  if (peers >> index_in_warp() == 1) cursors[bucket] = static_cast<Count>(number + 1);
  return number;
}

__device__ inline std::uint32_t warp_max(std::uint32_t value) {
  namespace cg = cooperative_groups;
  return cg::reduce(cg::tiled_partition<warp_threads>(cg::this_thread_block()), value,
                    cg::greater<std::uint32_t>{});
}

/// The hardware reduces 32 bits at a time.
__device__ inline std::uint64_t warp_max(std::uint64_t value) {
  const auto own_high = static_cast<std::uint32_t>(value >> 32);
  const std::uint32_t high = warp_max(own_high);
  const std::uint32_t low = warp_max(own_high == high ? static_cast<std::uint32_t>(value) : 0U);
  return std::uint64_t{high} << 32 | low;
}

/// The least and greatest of some unsigned integers.
template <class T>
struct bounds {
  T lowest = ~T{0};
  T highest = 0;

  struct storage {
    T inverted_lowest[block_warps];
    T highest[block_warps];
  };

  __device__ void include(T value) {
    lowest = value < lowest ? value : lowest;
    highest = value > highest ? value : highest;
  }

  /// Has one barrier; another must pass before `shared` is used again.
  __device__ bounds over_block(storage& shared) const {
    const T inverted = warp_max(~lowest);
    const T high = warp_max(highest);
    if (index_in_warp() == 0) {
      shared.inverted_lowest[warp_index()] = inverted;
      shared.highest[warp_index()] = high;
    }
    __syncthreads();
    const int warp = index_in_warp() % block_warps;
    return {~warp_max(shared.inverted_lowest[warp]), warp_max(shared.highest[warp])};
  }
};

__device__ inline int leading_zeros(std::uint32_t value) { return __clz(static_cast<int>(value)); }
__device__ inline int leading_zeros(std::uint64_t value) {
  return __clzll(static_cast<long long>(value));
}

/// Maps the integers from `lowest` up onto equal steps, keeping their order.
template <class T>
struct linear_steps {
  T lowest;
  int shift;
  std::uint32_t scale;

  /// `range` spreads over nearly all of `steps` steps.
  __device__ static linear_steps over(bounds<T> range, int steps) {
    linear_steps result{range.lowest, leading_zeros((range.highest - range.lowest) | 1), 0};
    // Rounding towards a smaller scale keeps `highest` below the last step's end.
    const float reach = __uint2float_ru(result.fraction(range.highest) | 1U << 31) * 0x1.0001p-32F;
    result.scale = static_cast<std::uint32_t>(__fdividef(static_cast<float>(steps), reach));
    return result;
  }

  __device__ std::uint32_t fraction(T value) const {
    return static_cast<std::uint32_t>((value - lowest) << shift >> (8 * sizeof(T) - 32));
  }
  __device__ std::uint32_t step(T value) const { return __umulhi(fraction(value), scale); }
  /// How far into its step a value lies, as a 32-bit fraction.
  __device__ std::uint32_t remainder(T value) const { return fraction(value) * scale; }
};

/// A cell of a map that is linear piece by piece. It leads to the steps from `first` to `end`,
/// which are 16-bit numbers in fixed point.
__device__ inline std::uint32_t cell_between(std::uint32_t first, std::uint32_t end) {
  return first << 16 | (end - first);
}

/// The step that lies a 32-bit `fraction` of the way through a cell.
template <int FractionBits>
__device__ std::uint32_t interpolate(std::uint32_t cell, std::uint32_t fraction) {
  // The span in the low half of `cell` adds too little to pass the next cell's first step.
  return (cell + __umulhi(fraction, cell << 16)) >> (16 + FractionBits);
}

}  // namespace stridewise::detail::cuda
