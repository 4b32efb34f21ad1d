#pragma once

#include "core/numbers/key_order.hpp"

#include <stridewise/pointer/strided_ptr.hpp>

#include <array>

namespace stridewise::detail::cpu {

template <class Key>
struct ranked_code {
  Key code = 0;
  index_t below = 0;  ///< How many codes are less.
};

/// Finds the code at a place of a lane's sort, a byte at a time.
template <class Key>
ranked_code<Key> radix_select(strided_ptr<const Key> keys, index_t length,
                              const key_order<Key>& order, index_t place) {
  ranked_code<Key> found;
  for (int shift = 8 * sizeof(Key) - 8; shift >= 0; shift -= 8) {
    std::array<index_t, 256> counts{};
    for (index_t i = 0; i < length; ++i) {
      const std::uint64_t digit = std::uint64_t{order.canonical(keys[i])} - found.code;
      if (digit >> shift < 256) ++counts[digit >> shift];
    }
    std::uint64_t digit = 0;
    while (digit < 255 && found.below + counts[digit] <= place) found.below += counts[digit++];
    found.code = static_cast<Key>(found.code | digit << shift);
  }
  return found;
}

}  // namespace stridewise::detail::cpu
