#pragma once

#include "cuda/block/thread.cuh"
#include "cuda/tile/cursor.cuh"

#include <stridewise/pointer/strided_ptr.hpp>

#include <array>
#include <cstdint>

namespace stridewise::detail::cuda {

/// Stored numbers, which a thread reads and writes in runs of up to `Count` accumulators.
template <class Number, int Count>
class number_lane {
 public:
  using run = std::array<Number, Count>;

  __device__ number_lane(std::byte* first, index_t stride, stored_type stored)
      : first_(in_global_memory(first)), stride_(stride), stored_(stored) {}

  /// The numbers past `count` are left as zeros.
  __device__ run load(index_t begin, int count) const {
    if constexpr (has_vectors) {
      if (is_vectors(begin, count)) {
        vectors loaded;
        unrolled<vector_count>([&](int i) { loaded[i] = from<uint4>(begin).get()[i]; });
        return with_bits_of<run>(loaded);
      }
    }
    std::array<slot, Count> slots{};
    const auto load_as = [&]<class Stored>(Stored, auto convert) {
      const strided_ptr<Stored> next = from<Stored>(begin);
      unrolled<Count>([&](int i) {
        if (i < count) slots[i] = convert(next[i]);
      });
    };
    if (!stored_.is_narrower) {
      load_as(slot{}, [](slot bits) { return bits; });
    } else if constexpr (sizeof(slot) <= 8) {
      with_narrower_input<slot>(stored_.type, [&]<class Stored>(Stored zero) {
        load_as(zero, [](Stored number) { return widen<slot>(number); });
      });
    }
    return with_bits_of<run>(slots);
  }

  __device__ void prefetch(index_t position) const { prefetch_line(first_ + position * stride_); }

  __device__ void store(index_t begin, int count, const run& numbers) const {
    if constexpr (has_vectors) {
      if (is_vectors(begin, count)) {
        const auto whole = with_bits_of<vectors>(numbers);
        return unrolled<vector_count>([&](int i) { from<uint4>(begin).get()[i] = whole[i]; });
      }
    }
    const auto slots = with_bits_of<std::array<slot, Count>>(numbers);
    const auto store_as = [&]<class Stored>(Stored, auto convert) {
      const strided_ptr<Stored> next = from<Stored>(begin);
      unrolled<Count>([&](int i) {
        if (i < count) next[i] = convert(slots[i]);
      });
    };
    if (!stored_.is_narrower) {
      store_as(slot{}, [](slot bits) { return bits; });
    } else if constexpr (sizeof(slot) == 4) {
      with_narrower_output(stored_.type, [&]<class Stored>(Stored zero) {
        store_as(zero, [](slot bits) { return narrow<Stored>(bits); });
      });
    }
  }

 private:
  using slot = slot_of<sizeof(Number)>;
  static constexpr int run_bytes = sizeof(run);
  static constexpr int vector_count = run_bytes / sizeof(uint4);
  static constexpr bool has_vectors = sizeof(slot) < sizeof(uint4) && vector_count > 0;
  using vectors = std::array<uint4, vector_count>;

  template <class Stored>
  __device__ strided_ptr<Stored> from(index_t begin) const {
    return {reinterpret_cast<Stored*>(first_ + begin * stride_), bytes{stride_}};
  }

  __device__ bool is_vectors(index_t begin, int count) const {
    return count == Count && !stored_.is_narrower && stride_ == sizeof(slot) &&
           reinterpret_cast<std::uintptr_t>(first_ + begin * stride_) % sizeof(uint4) == 0;
  }

  std::byte* first_;
  index_t stride_;
  stored_type stored_;
};

}  // namespace stridewise::detail::cuda
