#pragma once

#include "core/jobs/map.hpp"
#include "core/numbers/unaligned.hpp"

#include <cstddef>
#include <cstdint>

namespace stridewise::detail {

/// Copies a complex number, and sets every bit of one that has a NaN in either part.
struct unify_nans_step {
  index_t part_size = 0;

  STRIDEWISE_HOST_DEVICE void operator()(std::byte* to, const std::byte* from) const {
    part_size == 4 ? unify<std::uint32_t>(to, from) : unify<std::uint64_t>(to, from);
  }

 private:
  template <class Bits>
  STRIDEWISE_HOST_DEVICE static void unify(std::byte* to, const std::byte* from) {
    constexpr Bits all = ~Bits{};
    constexpr Bits infinity = all << (sizeof(Bits) == 4 ? 24 : 53);  // With the sign shifted out.
    const auto real = load_anywhere<Bits>(from);
    const auto imag = load_anywhere<Bits>(from + sizeof(Bits));
    const bool has_nan = real << 1 > infinity || imag << 1 > infinity;
    reinterpret_cast<Bits*>(to)[0] = has_nan ? all : real;
    reinterpret_cast<Bits*>(to)[1] = has_nan ? all : imag;
  }
};

using unify_nans_job = map_job<unify_nans_step>;

}  // namespace stridewise::detail
