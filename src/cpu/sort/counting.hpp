#pragma once

#include "cpu/sort/coder.hpp"
#include "cpu/sort/workers.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

namespace stridewise::detail::cpu {

/// How often each value of an 8- or 16-bit key occurs. Each worker counts in its own buffer.
template <class Key>
class histogram {
  /// Neighbours use different tables, so that equal ones do not wait for each other.
  static constexpr index_t tables = sizeof(Key) == 1 ? 8 : 1;

 public:
  static constexpr index_t values = index_t{1} << 8 * sizeof(Key);
  static constexpr index_t bytes = tables * values * index_t{sizeof(index_t)};
  /// Fewer keys do not repay the counters.
  static constexpr index_t fewest =
      sizeof(Key) == 1 ? tuning::fewest_counted_bytes : tuning::longest_tagged;

  explicit histogram(worker_set worker) : counts_(worker.buffer<index_t>()) {
    std::fill_n(counts_, tables * values, 0);
  }

  void add(const Key* keys, index_t size) const {
    index_t* const counts = counts_;
    index_t i = 0;
    for (; i + 8 <= size; i += 8) {
#pragma GCC unroll 8
      for (index_t next = 0; next < 8; ++next) ++counts[next % tables * values + keys[i + next]];
    }
    for (; i < size; ++i) ++counts[keys[i]];
  }

  /// Adds up what all the workers have counted.
  static const index_t* totals(worker_set workers) {
    auto* const sums = workers.buffer<index_t>();
    for (index_t table = 1; table < workers.size * tables; ++table) {
      const index_t* const more = workers.buffer<index_t>(table / tables) + table % tables * values;
      for (index_t value = 0; value < values; ++value) sums[value] += more[value];
    }
    return sums;
  }

 private:
  index_t* counts_;
};

/// Sorts 8- or 16-bit keys alone: it counts each value, and then writes it so many times.
template <class Key>
class counting_sort {
  static_assert(histogram<Key>::bytes <= worker_set::bytes_per_record * histogram<Key>::fewest);

 public:
  static bool suits(index_t size) { return size >= histogram<Key>::fewest; }

  /// `to` may be where the keys are.
  static void sort(std::span<const Key> keys, Key* to, const coder<Key>& code, worker_set all) {
    const index_t size = std::ssize(keys);
    const worker_set workers = all.enough_for(size / 4);
    workers.for_each_range(size, [&](worker_set own, index_t begin, index_t end) {
      histogram<Key>{own}.add(keys.data() + begin, end - begin);
    });
    const index_t* const totals = histogram<Key>::totals(workers);
    workers.for_each_range(
        size, [&](worker_set, index_t begin, index_t end) { fill(totals, code, to, begin, end); });
  }

 private:
  /// Writes the part [`begin`, `end`) of the result.
  static void fill(const index_t* counts, coder<Key> code, Key* to, index_t begin, index_t end) {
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
