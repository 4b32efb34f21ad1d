#pragma once

#include "core/numbers/unsigned.hpp"

#include <stridewise/config.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/float16.hpp>

#include <concepts>
#include <cstdint>

// Between elements as they are stored and the wider numbers that they are worked on as.

namespace stridewise::detail {

/// A stored `bool`, which is true unless it is 0.
struct truth_byte {
  std::uint8_t bits;
};

/// The same bits as another type of the same size.
template <class To, class From>
STRIDEWISE_HOST_DEVICE To with_bits_of(const From& from) {
  return __builtin_bit_cast(To, from);
}

/// The bits of the stored number in a wider type of its kind: `float` for a 16-bit real one.
template <class Bits, std::integral Stored>
STRIDEWISE_HOST_DEVICE Bits widen(Stored stored) {
  return static_cast<Bits>(stored);  // NOLINT(bugprone-signed-char-misuse)
}

template <class Bits>
STRIDEWISE_HOST_DEVICE Bits widen(truth_byte stored) {
  return stored.bits != 0 ? 1 : 0;
}

template <class Bits>
STRIDEWISE_HOST_DEVICE Bits widen(float stored) {
  return with_bits_of<Bits>(double{stored});
}

template <class Bits>
STRIDEWISE_HOST_DEVICE Bits widen(bfloat16 stored) {
  return std::uint32_t{stored.bits} << 16;
}

template <class Bits>
STRIDEWISE_HOST_DEVICE Bits widen(float16 stored) {
#ifdef __CUDA_ARCH__
  std::uint32_t bits = 0;
  asm("cvt.f32.f16 %0, %1;" : "=r"(bits) : "h"(stored.bits));
  return bits;
#else
  // Masks take the place of branches, so that a loop of these becomes SIMD.
  const std::int32_t magnitude = stored.bits & 0x7fff;
  constexpr std::int32_t bias_gap = (127 - 15) << 23;
  const std::int32_t normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 2 * bias_gap : bias_gap);
  const auto subnormal = with_bits_of<std::int32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  const std::int32_t is_subnormal = magnitude < 0x400 ? -1 : 0;
  return (stored.bits & 0x8000U) << 16 | (subnormal & is_subnormal) | (normal & ~is_subnormal);
#endif
}

/// Drops the `count` lowest bits, rounding to the nearest and a tie to even.
STRIDEWISE_HOST_DEVICE inline std::uint32_t round_off(std::uint32_t bits, int count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

/// The reverse of `widen`. An integer wraps and a real number is rounded.
template <class Stored>
STRIDEWISE_HOST_DEVICE Stored narrow(std::uint32_t bits) {
  [[maybe_unused]] const std::uint32_t magnitude = bits & 0x7fffffff;
  [[maybe_unused]] const bool is_nan = magnitude > 0x7f800000;
  if constexpr (std::same_as<Stored, bfloat16>) {
    return {static_cast<std::uint16_t>(is_nan ? bits >> 16 | 0x40 : round_off(bits, 16))};
  } else if constexpr (std::same_as<Stored, float16>) {
    std::uint16_t half = 0;
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "r"(bits));
#else
    if (magnitude >= with_bits_of<std::uint32_t>(0x1p16F)) {
      half = is_nan ? 0x7e00 : 0x7c00;
    } else if (magnitude >= with_bits_of<std::uint32_t>(0x1p-14F)) {
      half = round_off(magnitude - ((127 - 15) << 23), 13);
    } else {
      // Floats from 0.5 to 1 are as far apart as the subnormal halves, so the sum rounds rightly.
      half = with_bits_of<std::uint32_t>(with_bits_of<float>(magnitude) + 0.5F);
    }
    half |= bits >> 16 & 0x8000;
#endif
    return {half};
  } else {
    return static_cast<Stored>(bits);
  }
}

/// Calls `f` with a zero of the stored type of `type`, which is narrower than `Bits`, for `widen`.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Bits, class Function>
STRIDEWISE_HOST_DEVICE void with_narrower_input(dtype type, Function f) {
  if (type == dtype::boolean) return f(truth_byte{});
  if (type == dtype::int8) return f(std::int8_t{});
  if (type == dtype::uint8) return f(std::uint8_t{});
  if (type == dtype::int16) return f(std::int16_t{});
  if (type == dtype::uint16) return f(std::uint16_t{});
  if constexpr (sizeof(Bits) == 4) {
    return type == dtype::float16 ? f(float16{}) : f(bfloat16{});
  } else {
    if (type == dtype::float32) return f(float{});
    return type == dtype::int32 ? f(std::int32_t{}) : f(std::uint32_t{});
  }
}

/// The same for `narrow`, with a `type` of 8 or 16 bits.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Function>
STRIDEWISE_HOST_DEVICE void with_narrower_output(dtype type, Function f) {
  if (type == dtype::float16) return f(float16{});
  if (type == dtype::bfloat16) return f(bfloat16{});
  if (type == dtype::int16 || type == dtype::uint16) return f(std::uint16_t{});
  return f(std::uint8_t{});
}

}  // namespace stridewise::detail
