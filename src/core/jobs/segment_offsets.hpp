#pragma once

#include "core/jobs/fault.hpp"
#include "core/layout/range.hpp"
#include "core/numbers/unaligned.hpp"
#include "core/numbers/unsigned.hpp"

#include <stridewise/detail/layout.hpp>

#include <type_traits>

namespace stridewise::detail {

/// The offsets that cut a lane into segments: integers of any type and alignment, not yet checked.
struct segment_offsets {
  address origin;
  index_t stride = 0;
  index_t offset_size = 0;
  bool is_signed = false;
  index_t count = 0;  ///< Of segments, which is one less than of offsets.

  STRIDEWISE_HOST_DEVICE bool present() const { return origin.base != nullptr; }

  template <class Bits>
  STRIDEWISE_HOST_DEVICE index_t widened(Bits bits) const {
    if (is_signed) return static_cast<std::make_signed_t<Bits>>(bits);
    return static_cast<index_t>(bits);
  }

  /// From the offset before `position`, or from 0, to that one. An unsigned offset of 2^63 or more
  /// comes out negative.
  STRIDEWISE_HOST_DEVICE index_range up_to(index_t position) const {
    return with_unsigned(offset_size, [&]<class Bits>(Bits) -> index_range {
      const std::byte* own = origin.pointer() + position * stride;
      const Bits begin = position == 0 ? 0 : load_anywhere<Bits>(own - stride);
      const Bits end = load_anywhere<Bits>(own);
      return {widened(begin), widened(end)};
    });
  }

  STRIDEWISE_HOST_DEVICE index_t operator[](index_t position) const { return up_to(position).end; }

  /// For the first offset whose range does not fit.
  STRIDEWISE_HOST_DEVICE fault fault_at(index_t position, index_t length) const {
    const auto [previous, value] = up_to(position);
    return {fault::bad_offset, is_signed, value, length, position, previous};
  }
};

}  // namespace stridewise::detail
