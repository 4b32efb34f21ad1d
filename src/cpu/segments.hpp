#pragma once

#include "core/segments.hpp"
#include "core/threads.hpp"
#include "cpu/radix_sort.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <span>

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

/// Calls `sort(begin, end, shares)` for each segment. One that would keep a thread busy while the
/// others idle gets all the `shares`; the rest get none, and run side by side.
template <class Sort>
void sort_segments(const segment_offsets& offsets, std::span<share_state> shares,
                   const Sort& sort) {
  // Tasks are equal in work, which counts both segments and keys.
  const auto work_before = [&](index_t segment) { return segment + offsets[segment] - offsets[0]; };
  const index_t work = work_before(offsets.count);
  const int threads = threads_for(work);
  const index_t tasks = 8 * index_t{threads};
  const auto first_segment = [&](index_t task) {
    const index_t done = share_begin(work, task, tasks);
    const auto all = std::views::iota(index_t{0}, offsets.count + 1);
    return *std::ranges::lower_bound(all, done, {}, work_before);
  };
  const auto is_large = [&](index_t size) { return size > work / tasks + 1; };

  parallel_for(threads, tasks, [&](index_t task) {
    const index_t last = first_segment(task + 1);
    index_t segment = first_segment(task);
    for (index_t begin = offsets[segment]; segment < last; ++segment) {
      const index_t end = offsets[segment + 1];
      if (!is_large(end - begin)) sort(begin, end, {});
      begin = end;
    }
  });
  // A large segment reaches past the end of its task, so it is the last one there.
  for (index_t task = 0; task < tasks; ++task) {
    const index_t next = first_segment(task + 1);
    if (next > first_segment(task) && is_large(offsets[next] - offsets[next - 1])) {
      sort(offsets[next - 1], offsets[next], shares);
    }
  }
}

}  // namespace stridewise::detail::cpu
