#pragma once

#include "core/layout/range.hpp"
#include "core/numbers/key_order.hpp"
#include "cpu/select/lane_reader.hpp"
#include "cpu/simd.hpp"
#include "cpu/sort/workers.hpp"

#include <atomic>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

// A selection compares what `encode` gives, which is cheaper than `canonical`. Keys that tie then
// have a range of codes.

namespace stridewise::detail::cpu {

/// Counts the keys of a block. The narrower it is, the more keys a vector takes.
template <class Key>
using block_counter = std::conditional_t<sizeof(Key) == 1, std::uint16_t, Key>;
static_assert(tuning::selection_block <= std::numeric_limits<std::uint16_t>::max());

/// The codes from `low` to `high`, and loops in vectors that look for them among keys.
template <class Key>
struct code_range {
  /// A bit for each of some neighbouring keys.
  using mask = code_for<Key>;
  static constexpr index_t mask_length = std::numeric_limits<mask>::digits;

  key_order<Key> order;
  Key low;
  Key high;

  /// The codes that tie with `code`.
  static code_range ties_of(const key_order<Key>& order, Key code) {
    const Key joined = order.join_ties(code);
    const Key low = joined == order.zero ? order.twin_zero : joined;
    return {order, joined == order.lowest ? Key{0} : low,
            joined == order.highest ? std::numeric_limits<Key>::max() : joined};
  }

  bool holds(Key key) const {
    return static_cast<Key>(order.encode(key) - low) <= static_cast<Key>(high - low);
  }

  /// Of up to `mask_length` keys.
  mask mask_of(const Key* keys, index_t size) const {
    const auto first_bits = [&](mask count) {
      mask found = 0;
#pragma omp simd reduction(| : found)
      for (mask i = 0; i < count; ++i) found |= (holds(keys[i]) ? mask{1} : mask{0}) << i;
      return found;
    };
    return size >= mask_length ? first_bits(mask_length) : first_bits(static_cast<mask>(size));
  }

  index_t count_in(const lane_reader<Key>& lane, worker_set workers) const {
    std::atomic<index_t> total = 0;
    workers.for_each_range(lane.length(), [&](worker_set, index_t begin, index_t end) {
      index_t found = 0;
      lane.for_each_block({begin, end}, [&](const Key* keys, index_range block) {
        with_wide_vectors([&] {
          const code_range own = *this;
          block_counter<Key> count = 0;
          for (index_t i = 0; i < block.size(); ++i) count += own.holds(keys[i]) ? 1 : 0;
          found += static_cast<index_t>(count);
        });
      });
      if (found > 0) total += found;
    });
    return total;
  }

  /// Where a key of this range follows `skipped` others. If none does, the last position.
  index_t find_in(const lane_reader<Key>& lane, index_range range, index_t skipped) const {
    index_t position = range.end - 1;
    lane.for_each_block(range, [&](const Key* keys, index_range block) {
      with_wide_vectors([&] {
        const code_range own = *this;
        for (index_t i = 0; i < block.size() && skipped >= 0; i += mask_length) {
          mask found = own.mask_of(keys + i, block.size() - i);
          const int count = std::popcount(found);
          if (skipped < count) {
            for (index_t left = skipped; left > 0; --left) found &= found - 1;
            position = block.begin + i + std::countr_zero(found);
          }
          skipped -= count;
        }
      });
    });
    return position;
  }
};

}  // namespace stridewise::detail::cpu
