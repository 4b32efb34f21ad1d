#pragma once

#include "cpu/tuning.hpp"

#include <array>

namespace stridewise::detail::cpu {

/// Stably sorts up to `Most` items by counting those before each, which needs no
/// branch on a key. `to` may be `from`.
template <index_t Most = tuning::longest_ranked, class Item, class Code>
void sort_few(const Item* from, Item* to, int size, const Code& code) {
  std::array<Item, Most> items;
  std::array<decltype(code(*from)), Most> codes;
  std::array<int, Most> ranks;
  for (int i = 0; i < size; ++i) {
    items[i] = from[i];
    codes[i] = code(from[i]);
    int rank = 0;
    for (int earlier = 0; earlier < i; ++earlier) {
      const int stays_before = codes[earlier] <= codes[i] ? 1 : 0;
      rank += stays_before;
      ranks[earlier] += 1 - stays_before;
    }
    ranks[i] = rank;
  }
  for (int i = 0; i < size; ++i) to[ranks[i]] = items[i];
}

}  // namespace stridewise::detail::cpu
