#include "cpu/select/short_lanes.hpp"

#include "core/numbers/unsigned.hpp"
#include "cpu/lane_batch.hpp"
#include "cpu/select/results.hpp"
#include "cpu/simd.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <type_traits>

namespace stridewise::detail::cpu {
namespace {

constexpr index_t width = tuning::lanes_per_batch;

/// Before AVX-512, x86 compares only signed integers, so codes have their top bit flipped here.
template <class Key>
using number = std::make_signed_t<Key>;

template <class Key>
Key flipped(Key code) {
  return static_cast<Key>(code ^ static_cast<Key>(std::numeric_limits<number<Key>>::min()));
}

template <class Key>
void encode_row(const batch_row<Key>& keys, const key_order<Key> order,
                batch_row<number<Key>>& numbers) {
#pragma omp simd
  for (index_t lane = 0; lane < width; ++lane) {
    numbers[lane] = static_cast<number<Key>>(flipped(order.canonical(keys[lane])));
  }
}

template <class Number>
void order_rows(batch_row<Number>& low, batch_row<Number>& high) {
#pragma omp simd
  for (index_t lane = 0; lane < width; ++lane) {
    const Number first = low[lane];
    const Number second = high[lane];
    low[lane] = second < first ? second : first;
    high[lane] = second < first ? first : second;
  }
}

/// Sorts each lane by Batcher's merge exchange, a network for any length.
template <class Number>
void sort_rows(batch_row<Number>* rows, index_t length) {
  const index_t widest = power_at_most(length - 1);
  for (index_t bit = widest; bit > 0; bit /= 2) {
    // Pairs the rows that have `bit` as `first` has it with those at `distance`.
    const auto exchange = [&](index_t first, index_t distance) {
      for (index_t i = first; i + distance < length;
           i += ((i + 1) & (bit - 1)) == 0 ? bit + 1 : 1) {
        order_rows(rows[i], rows[i + distance]);
      }
    };
    exchange(0, bit);
    for (index_t span = widest; span > bit; span /= 2) exchange(bit, span - bit);
  }
}

/// The first k keys of each lane so far, in order.
template <class Number>
class leaders {
 public:
  explicit leaders(index_t k) : k_(k) {}

  /// One step of an insertion sort. Positions come in order, so a tie stays behind.
  void insert(const batch_row<Number>& numbers, index_t position) {
    const auto own = static_cast<Number>(position);
    if (position < k_) {
      numbers_[position] = numbers;
      positions[position].fill(own);
    }
    for (index_t rank = std::min(position, k_ - 1); rank > 0; --rank) {
#pragma omp simd
      for (index_t lane = 0; lane < width; ++lane) {
        const Number next = numbers[lane];
        const Number ahead = numbers_[rank - 1][lane];
        const Number here = numbers_[rank][lane];
        const Number from_ahead = positions[rank - 1][lane];
        const Number from_here = positions[rank][lane];
        const Number better = next < here ? next : here;
        const Number from_better = next < here ? own : from_here;
        numbers_[rank][lane] = next < ahead ? ahead : better;
        positions[rank][lane] = next < ahead ? from_ahead : from_better;
      }
    }
#pragma omp simd
    for (index_t lane = 0; lane < width; ++lane) {
      const Number next = numbers[lane];
      const Number here = numbers_[0][lane];
      const Number from_here = positions[0][lane];
      numbers_[0][lane] = next < here ? next : here;
      positions[0][lane] = next < here ? own : from_here;
    }
  }

  static_assert(tuning::longest_batched_lane - 1 <= std::numeric_limits<Number>::max());
  alignas(cache_line) batch_table<Number, tuning::longest_short_lane> positions;

 private:
  batch_table<Number, tuning::longest_short_lane> numbers_;
  index_t k_;
};

template <class Key>
void select_from_batch(const select_job& job, index_range batch) {
  const index_t length = job.shape.length;
  const key_order<Key> order = job.order.as<Key>();
  alignas(cache_line) batch_table<Key, tuning::longest_batched_lane> keys;
  lane_starts{job.shape, job.keys, batch}.load(length, keys.data());
  leaders<number<Key>> best{job.k};
  for (index_t i = 0; i < length; ++i) {
    alignas(cache_line) batch_row<number<Key>> numbers;
    encode_row(keys[i], order, numbers);
    best.insert(numbers, i);
  }
  if (job.written == selection::by_position) sort_rows(best.positions.data(), job.k);

  const auto write = [&](const operand& part, auto store) {
    const lane_starts to{job.shape, part, batch};
    const index_t first = job.written == selection::last ? job.k - 1 : 0;
    for (index_t rank = first, k = job.k; rank < k; ++rank) {
      for (index_t lane = 0; lane < batch.size(); ++lane) {
        const auto position = static_cast<Key>(best.positions[rank][lane]);
        store(to.starts[lane] + (rank - first) * to.stride, static_cast<index_t>(position), lane);
      }
    }
  };
  write(job.indices, [size = job.index_size](std::byte* to, index_t position, index_t /*lane*/) {
    write_index(to, size, position);
  });
  if (!job.values.present()) return;
  write(job.values, [&](std::byte* to, index_t position, index_t lane) {
    *reinterpret_cast<Key*>(to) = keys[position][lane];
  });
}

template <class Key>
void quantiles_of_batch(const quantile_job& job, index_range batch) {
  const index_t length = job.shape.length;
  const key_order<Key> order = job.rule.order.as<Key>();
  alignas(cache_line) batch_table<Key, tuning::longest_batched_lane> keys;
  alignas(cache_line) batch_table<number<Key>, tuning::longest_batched_lane> numbers;
  lane_starts{job.shape, job.keys, batch}.load(length, keys.data());
  for (index_t i = 0; i < length; ++i) encode_row(keys[i], order, numbers[i]);
  sort_rows(numbers.data(), length);

  // A copy, which no result can overwrite, and whose key size the compiler knows.
  quantile_rule rule = job.rule;
  rule.key_size = sizeof(Key);
  const auto code_at = [&](index_t place, index_t lane) {
    return flipped(static_cast<Key>(numbers[place][lane]));
  };
  batch_row<index_t> counts;
  for (index_t lane = 0; lane < batch.size(); ++lane) {
    counts[lane] = counted_in_order(rule, length, [&](index_t at) { return code_at(at, lane); });
  }
  const lane_starts results{job.shape, job.results, batch};
  for (index_t i = 0; const double fraction : job.fractions) {
    const index_t offset = i++ * results.stride;
    const quantile_place usual = rule.place_of(fraction, length);
    for (index_t lane = 0; lane < batch.size(); ++lane) {
      std::byte* const result = results.starts[lane] + offset;
      const auto own_code_at = [&](index_t at) { return code_at(at, lane); };
      counts[lane] == length ? write_quantile(rule, result, usual, own_code_at)
                             : write_quantile(rule, result, fraction, counts[lane], own_code_at);
    }
  }
}

bool has_batches(const lanes& shape) {
  return shape.count >= tuning::fewest_short_lanes && shape.length <= tuning::longest_batched_lane;
}

}  // namespace

bool has_short_lanes(const select_job& job) {
  const index_t length = job.shape.length;
  if (!has_batches(job.shape) || job.groups.numbers.present()) return false;
  if (job.k == 1 && job.keys.stride == job.key_size) return length <= tuning::longest_batched_row;
  return job.k <= tuning::most_sorted || length <= tuning::longest_short_lane;
}

bool has_short_lanes(const quantile_job& job) { return has_batches(job.shape) && !job.is_sorted; }

void run_side_by_side(const select_job& job) {
  with_unsigned(job.key_size, [&]<class Key>(Key) {
    for_each_batch(job.shape, [&](index_range batch) {
      with_wide_vectors([&] { select_from_batch<Key>(job, batch); });
    });
  });
}

void run_side_by_side(const quantile_job& job) {
  with_unsigned(job.rule.key_size, [&]<class Key>(Key) {
    for_each_batch(job.shape, [&](index_range batch) {
      with_wide_vectors([&] { quantiles_of_batch<Key>(job, batch); });
    });
  });
}

}  // namespace stridewise::detail::cpu
