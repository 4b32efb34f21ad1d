#pragma once

#include "core/jobs/map.hpp"
#include "core/numbers/conversion.hpp"

#include <cstddef>
#include <cstdint>

namespace stridewise::detail {

/// Converts an aligned `bool`, integer or real number to an integer type that holds it, to
/// `float32` if it has at most 16 bits, or to `float64`.
struct convert_step {
  dtype from_type{};
  dtype to_type{};
  index_t to_size = 0;

  STRIDEWISE_HOST_DEVICE void operator()(std::byte* to, const std::byte* from) const {
    const auto as = [&]<class Stored>(Stored) { return *reinterpret_cast<const Stored*>(from); };
    const auto as_float = [&](auto type) {
      return with_bits_of<float>(widen<std::uint32_t>(as(type)));
    };
    switch (from_type) {
      case dtype::boolean: return write(to, widen<std::int64_t>(as(truth_byte{})));
      case dtype::int8: return write(to, widen<std::int64_t>(as(std::int8_t{})));
      case dtype::int16: return write(to, std::int64_t{as(std::int16_t{})});
      case dtype::int32: return write(to, std::int64_t{as(std::int32_t{})});
      case dtype::int64: return write(to, as(std::int64_t{}));
      case dtype::uint8: return write(to, std::int64_t{as(std::uint8_t{})});
      case dtype::uint16: return write(to, std::int64_t{as(std::uint16_t{})});
      case dtype::uint32: return write(to, std::int64_t{as(std::uint32_t{})});
      case dtype::uint64: return write(to, as(std::uint64_t{}));
      case dtype::float16: return write(to, as_float(float16{}));
      case dtype::bfloat16: return write(to, as_float(bfloat16{}));
      default: return write(to, as(float{}));
    }
  }

 private:
  template <class Number>
  STRIDEWISE_HOST_DEVICE void write(std::byte* to, Number number) const {
    if (to_type == dtype::float64) {
      *reinterpret_cast<double*>(to) = static_cast<double>(number);
    } else if (to_type == dtype::float32) {
      *reinterpret_cast<float*>(to) = static_cast<float>(number);
    } else {
      with_unsigned(to_size, [&]<class Bits>(Bits) {
        *reinterpret_cast<Bits*>(to) = static_cast<Bits>(number);
      });
    }
  }
};

using convert_job = map_job<convert_step>;

}  // namespace stridewise::detail
