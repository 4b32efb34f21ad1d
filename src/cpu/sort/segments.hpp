#pragma once

#include "core/segments.hpp"
#include "core/threads.hpp"
#include "cpu/sort/team.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>

namespace stridewise::detail::cpu {

inline fault first_bad_offset(const segment_offsets& offsets, index_t length) {
  std::atomic<index_t> first = offsets.count + 1;
  parallel_shares(threads_for(offsets.count), offsets.count + 1, [&](index_t begin, index_t end) {
    index_t position = begin;
    while (position < end && offsets.up_to(position).fits(length)) ++position;
    if (position == end) return;
    for (index_t seen = first; position < seen && !first.compare_exchange_weak(seen, position);) {
    }
  });
  return first > offsets.count ? fault{} : offsets.fault_at(first, length);
}

/// Calls `sort(begin, end, workers)` for each segment. One that would keep a thread busy while the
/// others idle gets them all; the rest get one, and run side by side.
template <class Sort>
void sort_segments(const segment_offsets& offsets, team all, const Sort& sort) {
  // Tasks are equal in work, which counts both segments and keys.
  const auto work_before = [&](index_t segment) { return segment + offsets[segment] - offsets[0]; };
  const index_t work = work_before(offsets.count);
  const team workers = all.enough_for(work);
  const index_t tasks = 2 * tuning::tasks_per_thread * workers.size;
  const auto first_segment = [&](index_t task) {
    const index_t done = share_begin(work, task, tasks);
    const auto all = std::views::iota(index_t{0}, offsets.count + 1);
    return *std::ranges::lower_bound(all, done, {}, work_before);
  };
  const auto is_large = [&](index_t size) { return workers.needs_all(size, work); };

  workers.take_turns(tasks, [&](team own, index_t task) {
    const index_t last = first_segment(task + 1);
    index_t segment = first_segment(task);
    for (index_t begin = offsets[segment]; segment < last; ++segment) {
      const index_t end = offsets[segment + 1];
      if (!is_large(end - begin)) sort(begin, end, own);
      begin = end;
    }
  });
  // A large segment reaches past the end of its task, so it is the last one there.
  for (index_t task = 0; task < tasks; ++task) {
    const index_t next = first_segment(task + 1);
    if (next > first_segment(task) && is_large(offsets[next] - offsets[next - 1])) {
      sort(offsets[next - 1], offsets[next], workers);
    }
  }
}

}  // namespace stridewise::detail::cpu
