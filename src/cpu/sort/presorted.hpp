#pragma once

#include "cpu/sort/coder.hpp"
#include "cpu/sort/workers.hpp"

#include <algorithm>
#include <atomic>
#include <span>

namespace stridewise::detail::cpu {

/// Whether `compare` holds for the codes of each key and the next. It is false for a few keys,
/// which are sorted about as quickly.
template <class Key, class Compare>
bool is_presorted(std::span<const Key> keys, const coder<Key>& coding, worker_set workers,
                  Compare compare) {
  if (std::ssize(keys) < tuning::shortest_checked) return false;
  // A glance settles most cases, without waking the threads.
  for (std::size_t i = 0; i < 8; ++i) {
    if (!compare(coding(keys[i]), coding(keys[i + 1]))) return false;
  }
  std::atomic<bool> holds = true;
  workers.for_each_range(std::ssize(keys) - 1, [&](worker_set, index_t begin, index_t end) {
    coding.in_vectors([&](auto code) {
      for (index_t first = begin; first < end && holds; first += tuning::block) {
        const Key* const block = keys.data() + first;
        prefetch_next_page(block, tuning::block * sizeof(Key));
        code_for<Key> misses = 0;
        for (index_t i = 0, count = std::min(tuning::block, end - first); i < count; ++i) {
          misses += compare(code(block[i]), code(block[i + 1])) ? 0 : 1;
        }
        if (misses > 0) holds = false;
      }
    });
  });
  return holds;
}

}  // namespace stridewise::detail::cpu
