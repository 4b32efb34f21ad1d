#pragma once

#include "core/layout/range.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <functional>

// A stable merge of two arrays in the cache. If they are not sorted the result is wrong, but it
// still consists of their items, and no access strays.

namespace stridewise::detail::cpu {

/// The code of a record, and its place in a piece of a merge.
template <class Word>
struct merge_item {
  Word code;
  Word place;
};

/// What is left of a merge that works inwards from both ends. Ties go to `a`.
template <class Item>
struct two_ended_merge {
  const Item* a;
  const Item* a_end;
  const Item* b;
  const Item* b_end;
  Item* to;
  Item* to_end;

  /// How many steps need no look at the bounds. None, if one side is far shorter than the other.
  index_t free_steps() const {
    const index_t shorter = std::min(a_end - a, b_end - b);
    return shorter * tuning::lopsided_merge > to_end - to ? shorter : 0;
  }

  /// Moves the least and the greatest item, with no branch.
  void step() {
    const bool b_leads = b->code < a->code;
    *to++ = *(b_leads ? b : a);
    a += !b_leads;
    b += b_leads;
    const bool a_trails = b_end[-1].code < a_end[-1].code;
    *--to_end = (a_trails ? a_end : b_end)[-1];
    a_end -= a_trails;
    b_end -= !a_trails;
  }

  void finish() {
    while (const index_t steps = free_steps()) {
      for (index_t i = 0; i < steps; ++i) step();
    }
    a_end - a < b_end - b ? insert(a, a_end, b, b_end, std::less{})
                          : insert(b, b_end, a, a_end, std::less_equal{});
  }

  /// Places each of a few items among many by bisection.
  template <class Compare>
  void insert(const Item* few, const Item* few_end, const Item* many, const Item* many_end,
              Compare goes_before) {
    for (; few < few_end; ++few) {
      const Item* const stop =
          many + index_range{0, many_end - many}.partition_point(
                     [&](index_t i) { return goes_before(many[i].code, few->code); });
      to = std::copy(many, stop, to);
      *to++ = *few;
      many = stop;
    }
    std::copy_n(many, to_end - to, to);
  }
};

/// Merges [`first`, `middle`) and [`middle`, `last`). Each step waits for the loads of the one
/// before it, so the two halves of the result are made at once.
template <class Item>
void merge_two(const Item* first, const Item* middle, const Item* last, Item* to) {
  const index_t size = last - first;
  const index_t half = size / 2;
  const index_range possible{std::max(half - (last - middle), index_t{0}),
                             std::min(half, middle - first)};
  const index_t from_a = possible.partition_point(
      [&](index_t i) { return first[i].code <= middle[half - 1 - i].code; });
  const Item* const a_cut = first + from_a;
  const Item* const b_cut = middle + (half - from_a);

  two_ended_merge<Item> low{first, a_cut, middle, b_cut, to, to + half};
  two_ended_merge<Item> high{a_cut, middle, b_cut, last, to + half, to + size};
  while (const index_t steps = std::min(low.free_steps(), high.free_steps())) {
    for (index_t i = 0; i < steps; ++i) {
      low.step();
      high.step();
    }
  }
  low.finish();
  high.finish();
}

}  // namespace stridewise::detail::cpu
