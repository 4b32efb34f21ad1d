#pragma once

#include "core/host/threads.hpp"
#include "core/jobs/segment_offsets.hpp"
#include "cpu/sort/workers.hpp"

#include <algorithm>
#include <array>
#include <atomic>

namespace stridewise::detail::cpu {

// No task may be longer than a large segment.
static_assert(tuning::most_segment_tasks >=
              tuning::tasks_per_thread * tuning::most_buffer_bytes / worker_set::full_buffer_bytes);

inline fault first_bad_offset(const segment_offsets& offsets, index_t length) {
  std::atomic<index_t> first = offsets.count + 1;
  parallel_ranges(threads_for(offsets.count), offsets.count + 1, [&](index_t begin, index_t end) {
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
///
/// The offsets have been checked, but another thread may have changed them since. So each task gets
/// a part of the lane beforehand, and keeps within that whatever it reads.
template <class Sort>
void sort_segments(const segment_offsets& offsets, index_t length, worker_set all,
                   const Sort& sort) {
  struct boundary {
    index_t segment;
    index_t position;
  };
  const auto offset = [&](index_t segment, index_t least, index_t most) {
    return std::clamp(offsets[segment], least, most);
  };
  const index_t start = offset(0, 0, length);

  // Tasks are equal in work, which counts both segments and keys.
  const auto work_before = [&](index_t segment) {
    return segment + offset(segment, start, length) - start;
  };
  const index_t work = work_before(offsets.count);
  const worker_set workers = all.enough_for(work);
  const index_t tasks =
      std::min(2 * tuning::tasks_per_thread * workers.size, tuning::most_segment_tasks);
  std::array<boundary, tuning::most_segment_tasks + 1> starts;
  starts[0] = {0, start};
  for (index_t task = 1; task <= tasks; ++task) {
    const index_range later{starts[task - 1].segment, offsets.count};
    const index_t done = range_begin(work, task, tasks);
    const index_t segment =
        later.partition_point([&](index_t own) { return work_before(own) < done; });
    starts[task] = {segment, offset(segment, starts[task - 1].position, length)};
  }
  const auto is_large = [&](index_t size) { return workers.needs_all(size, work); };

  workers.take_turns(tasks, [&](worker_set own, index_t task) {
    const boundary last = starts[task + 1];
    for (auto [segment, begin] = starts[task]; segment < last.segment; ++segment) {
      const index_t end = offset(segment + 1, begin, last.position);
      if (!is_large(end - begin)) sort(begin, end, own);
      begin = end;
    }
  });
  // A large segment reaches past the end of its task, so it is the last one there.
  for (index_t task = 0; task < tasks; ++task) {
    const auto [next, end] = starts[task + 1];
    if (next == starts[task].segment) continue;
    const index_t begin = offset(next - 1, starts[task].position, end);
    if (is_large(end - begin)) sort(begin, end, workers);
  }
}

}  // namespace stridewise::detail::cpu
