#pragma once

#include <stridewise/detail/standard.hpp>

namespace stridewise {

/// The bits of an IEEE 754 binary16 number: a type to store and sort, with no arithmetic.
struct float16 {
  std::uint16_t bits;
};

/// The upper 16 bits of a `float`: a type to store and sort, with no arithmetic.
struct bfloat16 {
  std::uint16_t bits;
};

}  // namespace stridewise
