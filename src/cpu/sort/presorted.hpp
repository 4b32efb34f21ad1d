#pragma once

#include "core/numbers/unsigned.hpp"
#include "cpu/sort/coder.hpp"
#include "cpu/sort/workers.hpp"

#include <algorithm>
#include <atomic>
#include <span>

namespace stridewise::detail::cpu {

/// The first position in [`begin`, `end`) at which `compare` fails for the codes of the key before
/// it and its own; or `end`.
template <class Key, class Compare>
index_t first_break(const Key* keys, index_t begin, index_t end, const coder<Key>& coding,
                    Compare compare) {
  index_t first = begin;
  coding.in_vectors([&](auto code) {
    for (; first < end; first += tuning::block) {
      const Key* const block = keys + first;
      prefetch_next_page(block, tuning::block * sizeof(Key));
      code_for<Key> misses = 0;
      for (index_t i = 0, count = std::min(tuning::block, end - first); i < count; ++i) {
        misses += compare(code(block[i - 1]), code(block[i])) ? 0 : 1;
      }
      if (misses > 0) break;
    }
    while (first < end && compare(code(keys[first - 1]), code(keys[first]))) ++first;
  });
  return std::min(first, end);
}

/// How many of the first keys are in the order of `compare`. There is at least one key.
template <class Key, class Compare>
index_t run_length(std::span<const Key> keys, const coder<Key>& coding, worker_set workers,
                   Compare compare) {
  const index_t size = std::ssize(keys);
  // A short run does not wake the threads.
  const index_t alone = workers.size == 1 ? size : std::min(size, elements_per_thread);
  const index_t early = first_break(keys.data(), 1, alone, coding, compare);
  if (early < alone || alone == size) return early;

  std::atomic<index_t> length = size;
  workers.take_turns(divide_up(size - alone, elements_per_thread), [&](worker_set, index_t chunk) {
    const index_t begin = alone + chunk * elements_per_thread;
    const index_t end = std::min(begin + elements_per_thread, length.load());
    const index_t found = first_break(keys.data(), begin, end, coding, compare);
    if (found == end) return;
    for (index_t seen = length; found < seen && !length.compare_exchange_weak(seen, found);) {
    }
  });
  return length;
}

/// Whether `compare` holds for the first `tuning::glance` keys and their successors. That tells
/// most keys from a run, with no branch on any.
template <class Key, class Compare>
bool holds_at_a_glance(const Key* keys, const coder<Key>& coding, Compare compare) {
  code_for<Key> misses = 0;
  coding.in_vectors([&](auto code) {
    code_for<Key> count = 0;
#pragma omp simd reduction(+ : count)
    for (index_t i = 0; i < tuning::glance; ++i) {
      count += compare(code(keys[i]), code(keys[i + 1])) ? 0 : 1;
    }
    misses = count;
  });
  return misses == 0;
}

/// Whether `compare` holds for the codes of each key and the next. It is false for a few keys,
/// which are sorted about as quickly.
template <class Key, class Compare>
bool is_presorted(std::span<const Key> keys, const coder<Key>& coding, worker_set workers,
                  Compare compare) {
  return std::ssize(keys) >= tuning::shortest_checked &&
         holds_at_a_glance(keys.data(), coding, compare) &&
         run_length(keys, coding, workers, compare) == std::ssize(keys);
}

}  // namespace stridewise::detail::cpu
