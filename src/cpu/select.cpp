// The code at place k - 1 is found first. A pass over the lane then takes the keys below it, and
// as many of those that tie with it as are still wanted.

#include "core/jobs/select.hpp"
#include "core/host/threads.hpp"
#include "core/numbers/unsigned.hpp"
#include "cpu/jobs.hpp"
#include "cpu/select/code_range.hpp"
#include "cpu/select/order_statistics.hpp"
#include "cpu/select/results.hpp"
#include "cpu/select/short_lanes.hpp"
#include "cpu/sort/few.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

namespace stridewise::detail::cpu {
namespace {

/// How many keys are better than the kth, and how many tie with it.
struct tally {
  index_t better;
  index_t tied;
};

template <class Key>
class lane_selection {
 public:
  lane_selection(const select_job& job, const key_order<Key>& order, index_t lane)
      : job_(&job),
        order_(&order),
        source_(job, lane),
        keys_(source_.gathered_in(copy_)),
        indices_(job.shape.walk<std::byte>(job.indices, lane)) {
    if (job.values.present()) values_ = job.shape.walk<Key>(job.values, lane);
  }

  /// For a k of 1. Only the first block that has the least code is read twice.
  void write_best() const {
    Key best = std::numeric_limits<Key>::max();
    index_range best_block{0, 1};
    keys_.for_each_block({0, keys_.length()}, [&](const Key* keys, index_range block) {
      for (index_t first = 0; first < block.size(); first += tuning::block) {
        const index_t size = std::min(tuning::block, block.size() - first);
        const Key least = order_->join_ties(least_code(keys + first, size));
        if (least >= best) continue;
        best = least;
        best_block = {block.begin + first, block.begin + first + size};
      }
    });
    write(0, code_range<Key>::ties_of(*order_, best).find_in(keys_, best_block, 0));
  }

  void write_first_k(const order_statistics<Key>& statistics, worker_set workers) const {
    const index_t place = job_->k - 1;
    code_for<Key> code = 0;
    statistics.find(keys_, {&place, 1}, &code, workers);
    const auto ties = code_range<Key>::ties_of(*order_, static_cast<Key>(code));

    // Each worker has a part of the lane, and learns what lies before that.
    const int parts = workers.size;
    const auto part_of = [&](index_t part) -> index_range {
      return {range_begin(keys_.length(), part, parts),
              range_begin(keys_.length(), part + 1, parts)};
    };
    std::array<tally, tuning::most_workers + 1> before;
    before[0] = {};
    parallel_for(parts, parts,
                 [&](index_t part) { before[part + 1] = count(ties, part_of(part)); });
    for (int part = 0; part < parts; ++part) {
      before[part + 1].better += before[part].better;
      before[part + 1].tied += before[part].tied;
    }
    const index_t wanted_ties = std::max<index_t>(job_->k - before[parts].better, 1);

    if (job_->written == selection::last) {
      int part = 0;
      while (part < parts - 1 && before[part + 1].tied < wanted_ties) ++part;
      return write(0, ties.find_in(keys_, part_of(part), wanted_ties - 1 - before[part].tied));
    }
    const auto written_before = [&](index_t part) {
      return std::min(before[part].better + std::min(before[part].tied, wanted_ties), job_->k);
    };
    const bool sorts = job_->written == selection::by_key;
    std::array<index_t, tuning::most_sorted> chosen{};
    parallel_for(parts, parts, [&](index_t part) {
      collect(ties, wanted_ties - before[part].tied, part_of(part),
              {written_before(part), written_before(part + 1)},
              [&](index_t rank, index_t candidate) {
                if (sorts) {
                  chosen[rank] = candidate;
                } else {
                  write(rank, candidate);
                }
              });
    });
    if (sorts) write_in_order(chosen);
  }

 private:
  Key least_code(const Key* keys, index_t size) const {
    Key result = 0;
    with_wide_vectors([&] {
      const key_order<Key> order = *order_;
      prefetch_next_page(keys, size * sizeof(Key));
      Key least = std::numeric_limits<Key>::max();
#pragma GCC unroll 4
      for (index_t i = 0; i < size; ++i) least = std::min(least, order.encode(keys[i]));
      result = least;
    });
    return result;
  }

  tally count(const code_range<Key>& ties, index_range range) const {
    tally total{};
    keys_.for_each_block(range, [&](const Key* keys, index_range block) {
      with_wide_vectors([&] {
        const auto [order, low, high] = ties;
        code_for<Key> below = 0;
        code_for<Key> above = 0;
        for (index_t i = 0; i < block.size(); ++i) {
          const Key code = order.encode(keys[i]);
          below += code < low ? 1 : 0;
          above += code > high ? 1 : 0;
        }
        total.better += static_cast<index_t>(below);
        total.tied += block.size() - static_cast<index_t>(below + above);
      });
    });
    return total;
  }

  /// Calls `take(rank, candidate)` for each of `ranks`, with the keys of `range` that are better
  /// than the ties, or among the first `ties_left` of them.
  template <class Take>
  void collect(const code_range<Key>& ties, index_t ties_left, index_range range, index_range ranks,
               Take take) const {
    keys_.for_each_block(range, [&](const Key* keys, index_range block) {
      with_wide_vectors([&] {
        code_range<Key> wanted{ties.order, 0, ties.high};
        for (index_t i = 0; i < block.size() && ranks.size() > 0; i += wanted.mask_length) {
          if (ties_left <= 0) wanted.high = static_cast<Key>(ties.low - 1);
          auto found = wanted.mask_of(keys + i, block.size() - i);
          for (; found != 0 && ranks.size() > 0; found &= found - 1) {
            const index_t at = i + std::countr_zero(found);
            const bool is_tie = wanted.order.encode(keys[at]) >= ties.low;
            ties_left -= is_tie ? 1 : 0;
            if (ties_left >= 0 || !is_tie) take(ranks.begin++, block.begin + at);
          }
        }
      });
    });
  }

  void write_in_order(std::array<index_t, tuning::most_sorted>& chosen) const {
    sort_few<tuning::most_sorted>(chosen.data(), chosen.data(), static_cast<int>(job_->k),
                                  [&](index_t at) { return order_->canonical(keys_[at]); });
    for (index_t rank = 0; rank < job_->k; ++rank) write(rank, chosen[rank]);
  }

  void write(index_t rank, index_t candidate) const {
    if (values_.get() != nullptr) values_[rank] = keys_[candidate];
    write_index(&indices_[rank], job_->index_size, source_.position_of(candidate));
  }

  const select_job* job_;
  const key_order<Key>* order_;
  key_block<Key> copy_;
  lane_reader<Key> source_;
  lane_reader<Key> keys_;  ///< The same candidates, perhaps in `copy_`.
  strided_ptr<std::byte> indices_;
  strided_ptr<Key> values_;
};

template <class Key>
order_statistics<Key> statistics_for(const select_job& job) {
  return {job.shape, job.order.as<Key>(), 1};
}

template <class Key>
void select_from_lanes(const select_job& job, address scratch) {
  const key_order<Key> order = job.order.as<Key>();
  if (job.k == 1) {
    return parallel_ranges(threads_for(job.shape.size()), job.shape.count,
                           [&](index_t begin, index_t end) {
                             for (index_t lane = begin; lane < end; ++lane) {
                               lane_selection<Key>{job, order, lane}.write_best();
                             }
                           });
  }
  const order_statistics<Key> statistics = statistics_for<Key>(job);
  statistics.for_each_lane(scratch, [&](index_t lane, worker_set workers) {
    lane_selection<Key>{job, order, lane}.write_first_k(statistics, workers);
  });
}

}  // namespace

template <>
index_t scratch_bytes(const select_job& job) {
  if (job.k == 1 || has_short_lanes(job)) return 0;
  return with_unsigned(job.key_size,
                       [&]<class Key>(Key) { return statistics_for<Key>(job).scratch_bytes(); });
}

template <>
void run(const select_job& job, address scratch) {
  if (has_short_lanes(job)) return run_side_by_side(job);
  with_unsigned(job.key_size, [&]<class Key>(Key) { select_from_lanes<Key>(job, scratch); });
}

}  // namespace stridewise::detail::cpu
