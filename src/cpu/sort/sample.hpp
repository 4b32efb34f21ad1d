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

/// Writes the codes of a random key from each of `count` equal parts of the keys, in order.
/// `sample` has room for twice as many.
template <class Keys, class Key>
void sort_a_sample(const Keys& keys, index_t size, const coder<Key>& code, code_for<Key>* sample,
                   index_t count) {
  // No input can be built to mislead a sample that nobody knows. The result does not depend on it.
  std::minstd_rand random(std::chrono::steady_clock::now().time_since_epoch().count());
  const auto step = static_cast<std::uint64_t>(size / count);
  for (index_t i = 0; i < count; ++i) sample[i] = static_cast<code_for<Key>>(random() % step);
  for (index_t i = 0; i < count; ++i) {
    sample[i] = code(keys[range_begin(size, i, count) + sample[i]]);
  }
  sort_words(sample, sample + count, count);
}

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
  word* const sample = worker.buffer<word>();
  sort_a_sample(keys, std::ssize(keys), code, sample, count);
  for (index_t i = 1; i < parts; ++i) sample[i - 1] = sample[i * each];
  return {sample, sample + parts - 1};
}

}  // namespace stridewise::detail::cpu
