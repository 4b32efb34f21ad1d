#pragma once

#include "core/jobs/arithmetic.hpp"
#include "core/numbers/conversion.hpp"
#include "cpu/simd.hpp"

#include <stridewise/detail/memory_access.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// Loops that compute see only dense accumulators, so they are compiled once for each operation.
// Other types and strides pass through a buffer.

namespace stridewise::detail::cpu {

/// Elements of some type, `stride` bytes apart, as accumulators of type `T`.
template <class T>
class numbers {
 public:
  numbers(dtype type, index_t stride)
      : type_(type),
        stride_(stride),
        narrower_(type != dtype::opaque && size_of(type) < size),
        direct_(!narrower_ && stride == size) {}

  /// The `count` elements from `first` on, where they lie or else in `buffer`.
  const T* read(const std::byte* first, index_t count, T* buffer) const {
    if (direct_) return reinterpret_cast<const T*>(first);
    convert_from(first, count, buffer);
    return buffer;
  }

  /// Where to put results before `write`.
  T* room(std::byte* first, T* buffer) const {
    return direct_ ? reinterpret_cast<T*>(first) : buffer;
  }

  void write(std::byte* first, index_t count, const T* results) const {
    if (!direct_) convert_to(first, count, results);
  }

 private:
  static constexpr index_t size = sizeof(T);
  using bits = unsigned_of<size>;

  /// Calls `f(i, offset)` for each element, in a loop of its own if they are dense.
  template <class Stored, class Function>
  void for_each(index_t count, Function f) const {
    if (stride_ != sizeof(Stored)) {
      for (index_t i = 0, stride = stride_; i < count; ++i) f(i, i * stride);
      return;
    }
    with_wide_vectors([=] {
#pragma omp simd
      for (index_t i = 0; i < count; ++i) f(i, i * index_t{sizeof(Stored)});
    });
  }

  [[gnu::noinline]] void convert_from(const std::byte* first, index_t count, T* buffer) const {
    if (!narrower_) {
      for_each<T>(count, [=](index_t i, index_t at) { buffer[i] = load_bytes<T>(first + at); });
    } else if constexpr (std::is_same_v<T, double>) {
      for_each<float>(count,
                      [=](index_t i, index_t at) { buffer[i] = load_bytes<float>(first + at); });
    } else if constexpr (size == 4 || std::is_same_v<T, std::uint64_t>) {
      with_narrower_input<bits>(type_, [&]<class Stored>(Stored) {
        for_each<Stored>(count, [=](index_t i, index_t at) {
          buffer[i] = with_bits_of<T>(widen<bits>(*reinterpret_cast<const Stored*>(first + at)));
        });
      });
    }
  }

  [[gnu::noinline]] void convert_to(std::byte* first, index_t count, const T* results) const {
    if (!narrower_) {
      for_each<T>(count, [=](index_t i, index_t at) { store_bytes(first + at, results[i]); });
    } else if constexpr (size == 4) {
      with_narrower_output(type_, [&]<class Stored>(Stored) {
        for_each<Stored>(count, [=](index_t i, index_t at) {
          *reinterpret_cast<Stored*>(first + at) = narrow<Stored>(with_bits_of<bits>(results[i]));
        });
      });
    }
  }

  dtype type_;
  index_t stride_;
  bool narrower_;
  bool direct_;
};

/// Calls `f` with the operation of `math`, whose input is not partial results.
template <class Function>
void with_operation_on_numbers(const arithmetic& math, Function f) {
  const index_t size = size_of(math.accumulator);
  if (size == 16) return with_operation<16>(math, f);
  with_unsigned(size, [&]<class Bits>(Bits) { with_operation<sizeof(Bits)>(math, f); });
}

/// The same for any input.
template <class Function>
void with_any_operation(const arithmetic& math, Function f) {
  with_operation_on_numbers(math, [&]<class Operation>(const Operation& op) {
    if constexpr (is_scaled<Operation>) {
      if (math.from == dtype::opaque) return f(on_partials<Operation>{});
    }
    f(op);
  });
}

}  // namespace stridewise::detail::cpu
