#pragma once

#include "core/host/thread_pool.hpp"

#include <stridewise/config.hpp>

#include <functional>

namespace stridewise::detail {

/// In bytes, on the host.
inline constexpr index_t cache_line = 64;

/// How many threads can share `tasks`.
int threads_for_tasks(index_t tasks);

inline constexpr index_t elements_per_thread = index_t{1} << 15;

/// The same for light work on each of `elements`, so that a few get one thread.
int threads_for(index_t elements);

/// Where the `part`th of `parts` nearly equal ranges of `size` begins.
inline index_t range_begin(index_t size, index_t part, index_t parts) {
  return size / parts * part + size % parts * part / parts;
}

/// Calls `f(i)` for each `i` in [0, `count`) on up to `threads` threads, as `run_with_helpers`
/// does.
template <class Function>
void parallel_for(int threads, index_t count, Function f) {
  if (threads == 1) {
    for (index_t i = 0; i < count; ++i) f(i);
    return;
  }
  run_with_helpers(threads - 1, count, std::cref(f));
}

/// Calls `f(begin, end)` for ranges that cover [0, `size`), one for each thread.
template <class Function>
void parallel_ranges(int threads, index_t size, Function f) {
  parallel_for(threads, threads, [&](index_t part) {
    f(range_begin(size, part, threads), range_begin(size, part + 1, threads));
  });
}

}  // namespace stridewise::detail
