#pragma once

#include "cpu/sort/coder.hpp"
#include "cpu/sort/workers.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

namespace stridewise::detail::cpu {

/// Sorts 8- or 16-bit keys alone: it counts each value, and then writes it so many times.
template <class Key>
class counting_sort {
  using counter = index_t;
  static constexpr index_t values = index_t{1} << 8 * sizeof(Key);
  /// Neighbours use different tables, so that equal ones do not wait for each other.
  static constexpr index_t tables = sizeof(Key) == 1 ? 8 : 1;
  static constexpr index_t fewest =
      sizeof(Key) == 1 ? tuning::fewest_counted_bytes : tuning::longest_tagged;
  static_assert(tables * values * index_t{sizeof(counter)} <=
                worker_set::bytes_per_record * fewest);

 public:
  static bool suits(index_t size) { return size >= fewest; }

  /// `to` may be where the keys are.
  static void sort(std::span<const Key> keys, Key* to, const coder<Key>& code, worker_set all) {
    const index_t size = std::ssize(keys);
    const worker_set workers = all.enough_for(size / 4);
    workers.for_each_range(size, [&](worker_set own, index_t begin, index_t end) {
      count(keys.data() + begin, end - begin, own.buffer<counter>());
    });
    counter* const totals = workers.buffer<counter>();
    for (index_t table = 1; table < workers.size * tables; ++table) {
      const counter* const more = workers.buffer<counter>(table / tables) + table % tables * values;
      for (index_t value = 0; value < values; ++value) totals[value] += more[value];
    }
    workers.for_each_range(
        size, [&](worker_set, index_t begin, index_t end) { fill(totals, code, to, begin, end); });
  }

 private:
  static void count(const Key* keys, index_t size, counter* counts) {
    std::fill_n(counts, tables * values, 0);
    index_t i = 0;
    for (; i + 8 <= size; i += 8) {
#pragma GCC unroll 8
      for (index_t next = 0; next < 8; ++next) ++counts[next % tables * values + keys[i + next]];
    }
    for (; i < size; ++i) ++counts[keys[i]];
  }

  /// Writes the part [`begin`, `end`) of the result.
  static void fill(const counter* counts, coder<Key> code, Key* to, index_t begin, index_t end) {
    // A short run is written at a fixed length, with no branch. The next covers the excess.
    constexpr index_t short_run = 32 / sizeof(Key);
    index_t run_end = 0;
    for (std::uint32_t rank = 0; begin < end; ++rank) {
      const Key key = code.decode(rank);
      run_end += counts[key];
      if (run_end < begin) continue;
      const index_t length = std::min(run_end, end) - begin;
      if (length <= short_run && begin + short_run <= end) {
        std::fill_n(to + begin, short_run, key);
      } else {
        std::fill_n(to + begin, length, key);
      }
      begin += length;
    }
  }
};

}  // namespace stridewise::detail::cpu
