#pragma once

#include "cpu/lane_tiles.hpp"
#include "cpu/simd.hpp"

#include <algorithm>

// A rounded sum has two running values within a chunk: that of the earlier groups, and that of its
// own group. One would round at its full size for every element. Other operations need only one.

namespace stridewise::detail::cpu {

/// Calls `emit(i, before, after)` with the running value on each side of each number, and returns
/// the last.
template <class Operation, class Number, class T, class Emit>
T run_along(const Operation op, T running, const Number* from, index_t length, Emit emit) {
  [[maybe_unused]] T groups = running;
  for (index_t first = 0; first < length; first += group_length) {
    prefetch_next_page(from + first, group_length * sizeof(Number));
    if constexpr (is_rounded_sum<Operation>) running = op.identity;
    const index_t end = std::min(first + group_length, length);
#pragma GCC unroll 8
    for (index_t i = first; i < end; ++i) {
      const T next = op(running, op.enter(from[i]));
      if constexpr (is_rounded_sum<Operation>) {
        emit(i, op(groups, running), op(groups, next));
      } else {
        emit(i, running, next);
      }
      running = next;
    }
    if constexpr (is_rounded_sum<Operation>) running = groups = op(groups, running);
  }
  return running;
}

}  // namespace stridewise::detail::cpu
