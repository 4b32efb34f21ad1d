#pragma once

#include "core/host/threads.hpp"
#include "core/layout/lanes.hpp"
#include "core/layout/range.hpp"

namespace stridewise::detail::cpu {

/// The `part`th of `parts` nearly equal ranges of `size`.
inline index_range part_of(index_t size, index_t part, index_t parts) {
  return {range_begin(size, part, parts), range_begin(size, part + 1, parts)};
}

/// Numbers the elements lane after lane, and calls `f(lane, positions)` for each lane that has some
/// of those in `elements`.
template <class Function>
void for_each_run(const lanes& shape, index_range elements, Function f) {
  for (index_t lane = elements.begin / shape.length; lane * shape.length < elements.end; ++lane) {
    const index_range whole{lane * shape.length, (lane + 1) * shape.length};
    f(lane, index_range{whole.local(elements.begin), whole.local(elements.end)});
  }
}

/// Calls `f(block)` for consecutive ranges of up to `size` positions that cover `whole`.
template <class Function>
void for_each_block(index_range whole, index_t size, Function f) {
  for (index_t first = whole.begin; first < whole.end; first += size) {
    f(index_range{first, std::min(first + size, whole.end)});
  }
}

}  // namespace stridewise::detail::cpu
