#pragma once

#include "cpu/sort/coder.hpp"
#include "cpu/sort/few.hpp"
#include "cpu/sort/words.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace stridewise::detail::cpu {

/// Finds the stable order of a few keys of any width by sorting 32-bit tags. A tag holds a key's
/// position below as many top bits of the keys' span as fit. Keys whose tags agree on those bits
/// are tagged again, within their own narrower span.
template <class Key>
class tag_sort {
 public:
  /// `buffer` has room for two tags for each key.
  tag_sort(const Key* keys, index_t size, const coder<Key>& code, std::uint32_t* buffer)
      : keys_(keys),
        code_(&code),
        tags_(buffer),
        spare_(buffer + size),
        position_bits_(static_cast<int>(std::bit_width(static_cast<std::uint32_t>(size - 1)))),
        position_mask_((std::uint32_t{1} << position_bits_) - 1) {
    sort(tags_, size, [](index_t i) { return i; }, std::numeric_limits<word>::digits);
  }

  /// A function from a rank to the position of the key that has it.
  auto positions() const { return positions_in(tags_); }

 private:
  using word = code_for<Key>;

  auto positions_in(const std::uint32_t* tags) const {
    return [tags, mask = position_mask_](index_t i) -> index_t { return tags[i] & mask; };
  }

  /// The codes' span has up to `span_bits`, unless another thread is changing the keys.
  template <class Position>
  void sort(std::uint32_t* tags, index_t size, Position position, int span_bits) const {
    if (size <= tuning::longest_ranked) {
      for (index_t i = 0; i < size; ++i) tags[i] = static_cast<std::uint32_t>(position(i));
      return sort_few(tags, tags, static_cast<int>(size),
                      [&](std::uint32_t at) { return (*code_)(keys_[at]); });
    }
    int dropped_bits = 0;
    code_->in_vectors([&](auto code) { dropped_bits = write_tags(tags, size, position, code); });
    if (!std::is_sorted(tags, tags + size)) sort_words(tags, spare_, size);
    if (0 < dropped_bits && dropped_bits < span_bits) break_ties(tags, size, dropped_bits);
  }

  /// Returns how many low bits of the codes found no room.
  template <class Position, class Code>
  int write_tags(std::uint32_t* tags, index_t size, Position position, Code code) const {
    const Key* const keys = keys_;
    const int position_bits = position_bits_;
    word low = std::numeric_limits<word>::max();
    word high = 0;
    for (index_t i = 0; i < size; ++i) {
      const word own = code(keys[position(i)]);
      low = std::min(low, own);
      high = std::max(high, own);
    }
    const int shift =
        std::max(static_cast<int>(std::bit_width(high - low)) + position_bits - 32, 0);
    for (index_t i = 0; i < size; ++i) {
      const auto top = static_cast<std::uint32_t>((code(keys[position(i)]) - low) >> shift);
      tags[i] = top << position_bits | static_cast<std::uint32_t>(position(i));
    }
    return shift;
  }

  void break_ties(std::uint32_t* tags, index_t size, int dropped_bits) const {
    const std::uint32_t mask = position_mask_;
    for (index_t end = 1; end < size; ++end) {
      if ((tags[end - 1] ^ tags[end]) > mask) continue;
      std::uint32_t* const run = tags + end - 1;
      while (end < size && (*run ^ tags[end]) <= mask) ++end;
      sort(run, tags + end - run, positions_in(run), dropped_bits);
    }
  }

  const Key* keys_;
  const coder<Key>* code_;
  std::uint32_t* tags_;
  std::uint32_t* spare_;
  int position_bits_;
  std::uint32_t position_mask_;
};

}  // namespace stridewise::detail::cpu
