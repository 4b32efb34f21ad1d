#pragma once

#include "core/host/threads.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace stridewise::detail::cpu {

/// The threads that may work on something, each with a buffer of its own. One step after another
/// uses a buffer for samples, counters or tags.
struct worker_set {
  /// Two tags and a key or payload for each record, up to the longest range that is sorted by tags.
  static constexpr index_t bytes_per_record = 16;
  static constexpr index_t full_buffer_bytes = bytes_per_record * tuning::longest_tagged;

  std::byte* buffers;
  index_t stride;
  int size;

  template <class T>
  T* buffer(index_t member = 0) const {
    return reinterpret_cast<T*>(buffers + member * stride);
  }

  worker_set only(index_t member) const { return {buffer<std::byte>(member), stride, 1}; }

  /// Those whom `elements` keep busy.
  worker_set enough_for(index_t elements) const {
    return {buffers, stride, size == 1 ? 1 : std::min(size, threads_for(elements))};
  }

  /// Calls `f(member, begin, end)` for equal ranges of [0, `count`).
  template <class Function>
  void for_each_range(index_t count, const Function& f) const {
    if (size == 1) return f(*this, 0, count);
    parallel_for(size, size, [&](index_t member) {
      f(only(member), range_begin(count, member, size), range_begin(count, member + 1, size));
    });
  }

  /// Calls `f(member, task)` for each task in [0, `count`), on whichever member is free.
  template <class Function>
  void take_turns(index_t count, const Function& f) const {
    std::atomic<index_t> next = 0;
    parallel_for(size, size, [&](index_t member) {
      for (index_t task = next++; task < count; task = next++) f(only(member), task);
    });
  }

  /// Whether a part of some work would keep one member busy while the others idle.
  bool needs_all(index_t part, index_t whole) const {
    return size > 1 && part >= 2 * elements_per_thread &&
           part > whole / (tuning::tasks_per_thread * size);
  }
};

}  // namespace stridewise::detail::cpu
