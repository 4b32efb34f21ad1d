#pragma once

#include "cpu/sort/coder.hpp"
#include "cpu/sort/words.hpp"
#include "cpu/sort/workers.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <chrono>
#include <random>
#include <span>

namespace stridewise::detail::cpu {

/// Ascending codes that cut the keys into about `parts` equal ones, as a random sample tells. There
/// are at least 3, and they lie in the worker's buffer.
template <class Key>
std::span<code_for<Key>> find_quantiles(std::span<const Key> keys, index_t parts,
                                        const coder<Key>& code, worker_set worker) {
  using word = code_for<Key>;
  constexpr index_t each = tuning::samples_per_bucket;
  static_assert(2 * tuning::most_buckets * each * index_t{sizeof(word)} <=
                worker_set::full_buffer_bytes);
  parts = std::clamp<index_t>(parts, 4, tuning::most_buckets);
  const index_t count = parts * each;
  const index_t step = std::ssize(keys) / count;
  word* const sample = worker.buffer<word>();

  // No input can be built to mislead a sample that nobody knows. The result does not depend on it.
  std::minstd_rand random(std::chrono::steady_clock::now().time_since_epoch().count());
  for (index_t i = 0; i < count; ++i) sample[i] = static_cast<word>(random() % step);
  for (index_t i = 0; i < count; ++i) sample[i] = code(keys[i * step + sample[i]]);
  sort_words(sample, sample + count, count);
  for (index_t i = 1; i < parts; ++i) sample[i - 1] = sample[i * each];
  return {sample, sample + parts - 1};
}

}  // namespace stridewise::detail::cpu
