#pragma once

#include "core/numbers/conversion.hpp"
#include "cuda/block/thread.cuh"

#include <stridewise/pointer/strided_ptr.hpp>

#include <cstdint>

namespace stridewise::detail::cuda {

/// Some keys, as aligned vectors and the loose keys before and after them.
template <class Key>
class key_vectors {
 public:
  static constexpr std::uint32_t width = sizeof(uint4) / sizeof(Key);
  struct alignas(uint4) vector {
    Key keys[width];
  };

  __device__ key_vectors(strided_ptr<Key> keys, std::uint32_t size) : keys_(keys) {
    const auto to_border = -reinterpret_cast<std::uintptr_t>(keys_.get()) % sizeof(uint4);
    head_ = keys.byte_stride() == sizeof(Key) ? min(std::uint32_t(to_border / sizeof(Key)), size)
                                              : size;
    count_ = (size - head_) / width;
    loose_count_ = size - count_ * width;
  }

  __device__ std::uint32_t count() const { return count_; }
  __device__ std::uint32_t position(std::uint32_t i) const { return head_ + i * width; }
  __device__ uint4& operator[](std::uint32_t i) const {
    return reinterpret_cast<uint4*>(keys_.get() + head_)[i];
  }

  __device__ std::uint32_t loose_count() const { return loose_count_; }
  __device__ std::uint32_t loose_position(std::uint32_t i) const {
    return i < head_ ? i : i + count_ * width;
  }
  __device__ Key& loose(std::uint32_t i) const { return keys_[loose_position(i)]; }

  /// Calls `f` with this thread's share of the keys, where it is the `thread`th of so many
  /// `threads`.
  template <class Function>
  __device__ void for_each(std::uint32_t thread, std::uint32_t threads, Function f) const {
    constexpr int batch = 4;
    for (std::uint32_t i = thread; i < count_; i += batch * threads) {
      uint4 loaded[batch];
      unrolled<batch>([&](int j) { loaded[j] = (*this)[min(i + j * threads, count_ - 1)]; });
      unrolled<batch>([&](int j) {
        if (i + j * threads >= count_) return;
        const auto own = with_bits_of<vector>(loaded[j]);
        unrolled<width>([&](int k) { f(own.keys[k]); });
      });
    }
#pragma unroll 4
    for (std::uint32_t i = thread; i < loose_count_; i += threads) f(loose(i));
  }

 private:
  strided_ptr<Key> keys_;
  std::uint32_t head_;
  std::uint32_t count_;
  std::uint32_t loose_count_;
};

}  // namespace stridewise::detail::cuda
