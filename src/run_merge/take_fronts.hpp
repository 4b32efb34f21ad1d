#pragma once

#include "core/layout/range.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace stridewise::detail {

/// One step of a stable merge of sorted runs, which looks at only a few of their elements.
///
/// Removes up to `window` positions from the front of each run, and passes them to `take` in the
/// order of the runs. A stable sort of what was passed gives the next elements of the merge: at
/// least `window` of them, or all that were left. `code_at(position)` orders the elements.
template <class CodeAt, class Take>
void take_fronts(std::span<index_range> runs, index_t window, CodeAt code_at, Take take) {
  // The step ends at the first element that lies beyond its run's window.
  const index_range* limiting = nullptr;
  decltype(code_at(index_t{})) limit{};
  for (const index_range& run : runs) {
    if (run.size() <= window) continue;
    if (auto beyond = code_at(run.begin + window); limiting == nullptr || beyond < limit) {
      limiting = &run;
      limit = std::move(beyond);
    }
  }
  for (index_range& run : runs) {
    const index_range front{run.begin, run.begin + std::min(window, run.size())};
    const auto comes_before = [&](index_t position) {
      return &run < limiting ? code_at(position) <= limit : code_at(position) < limit;
    };
    const bool whole = limiting == nullptr || &run == limiting;
    const index_t end = whole ? front.end : front.partition_point(comes_before);
    if (end > run.begin) take(index_range{std::exchange(run.begin, end), end});
  }
}

}  // namespace stridewise::detail
