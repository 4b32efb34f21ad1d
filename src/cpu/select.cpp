// The code at place k - 1 is found first. A pass over the lane then takes the keys below it, and
// as many of those that tie with it as are still wanted.

#include "core/jobs/select.hpp"
#include "core/host/threads.hpp"
#include "core/numbers/unsigned.hpp"
#include "cpu/jobs.hpp"
#include "cpu/select/best_key.hpp"
#include "cpu/select/code_range.hpp"
#include "cpu/select/order_statistics.hpp"
#include "cpu/select/results.hpp"
#include "cpu/select/short_lanes.hpp"
#include "cpu/sort/few.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace stridewise::detail::cpu {
namespace {

/// How many keys are better than the kth, and how many tie with it.
struct tally {
  index_t better;
  index_t tied;
};

/// A lane in equal parts, one for each worker.
struct parts {
  parts(index_t keys, int workers) : length(keys), count(workers) { before[0] = {}; }

  index_range range_of(index_t part) const {
    return {range_begin(length, part, count), range_begin(length, part + 1, count)};
  }

  template <class Function>
  void for_each(const Function& f) const {
    parallel_for(count, count, f);
  }

  /// Turns each part's own tally, which lies one place later, into what is `before`. Returns the
  /// sum.
  tally add_up() {
    for (int part = 0; part < count; ++part) {
      before[part + 1].better += before[part].better;
      before[part + 1].tied += before[part].tied;
    }
    return before[count];
  }

  index_t length;
  int count;
  std::array<tally, tuning::most_workers + 1> before;
};

template <class Key>
class lane_selection {
 public:
  lane_selection(const select_job& job, index_t lane, const order_statistics<Key>& statistics,
                 worker_set workers)
      : job_(&job),
        statistics_(&statistics),
        workers_(workers),
        order_(job.order.as<Key>()),
        source_(job, lane),
        keys_(statistics.gathered(source_, workers)),
        indices_(job.shape.walk<std::byte>(job.indices, lane)) {
    if (job.values.present()) values_ = job.shape.walk<Key>(job.values, lane);
  }

  void write() const {
    const index_t place = job_->k - 1;
    code_for<Key> code = 0;
    statistics_->find(keys_, {&place, 1}, &code, workers_);
    const auto ties = code_range<Key>::ties_of(order_, static_cast<Key>(code));

    parts shared{keys_.length(), workers_.size};
    shared.for_each(
        [&](index_t part) { shared.before[part + 1] = count(ties, shared.range_of(part)); });
    const index_t wanted_ties = std::max<index_t>(job_->k - shared.add_up().better, 1);
    if (job_->written == selection::last) return write_last(ties, wanted_ties, shared);
    if (job_->written == selection::by_key) return write_by_key(ties, wanted_ties, shared);
    collect(ties, wanted_ties, shared,
            [&](index_t rank, const Key* keys, index_t first, offsets chosen) {
              write_each(rank, keys, first, chosen);
            });
  }

 private:
  /// Of some candidates, from the start of their block.
  using offsets = std::span<const std::uint16_t>;

  tally count(const code_range<Key>& ties, index_range range) const {
    tally total{};
    keys_.for_each_block(range, [&](const Key* keys, index_range block) {
      with_wide_vectors([&] {
        const auto [order, low, high] = ties;
        block_counter<Key> below = 0;
        block_counter<Key> above = 0;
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

  /// Lists the keys of a block that are better than the ties, or among the first `ties_left` of
  /// those. Returns how many there are.
  static index_t choose(const Key* keys, index_t size, const code_range<Key> ties,
                        index_t& ties_left, std::uint16_t* chosen) {
    using mask = typename code_range<Key>::mask;
    const code_range<Key> better{ties.order, 0, static_cast<Key>(ties.low - 1)};
    index_t count = 0;
    for (index_t i = 0; i < size; i += ties.mask_length) {
      mask found = ties.low > 0 ? better.mask_of(keys + i, size - i) : 0;
      mask tied = ties_left > 0 ? ties.mask_of(keys + i, size - i) : 0;
      ties_left -= std::popcount(tied);
      for (; ties_left < 0; ++ties_left) tied ^= std::bit_floor(tied);
      for (found |= tied; found != 0; found &= found - 1) {
        chosen[count++] = static_cast<std::uint16_t>(i + std::countr_zero(found));
      }
    }
    return count;
  }

  /// Calls `take(rank, keys, first, chosen)` for each block, with the `chosen` among its `keys`,
  /// which begin at candidate `first`. `rank` is how many were chosen before.
  template <class Take>
  void collect(const code_range<Key>& ties, index_t wanted_ties, const parts& shared,
               const Take& take) const {
    // The tallies are wrong if another thread has changed the keys since.
    const auto chosen_before = [&](index_t part) {
      const auto [better, tied] = shared.before[part];
      return std::min(better + std::min(tied, wanted_ties), job_->k);
    };
    shared.for_each([&](index_t part) {
      index_range ranks{chosen_before(part), chosen_before(part + 1)};
      index_t ties_left = std::max<index_t>(wanted_ties - shared.before[part].tied, 0);
      keys_.for_each_block(shared.range_of(part), [&](const Key* keys, index_range block) {
        if (ranks.size() == 0) return;
        std::array<std::uint16_t, tuning::selection_block> chosen;
        index_t count = 0;
        with_wide_vectors(
            [&] { count = choose(keys, block.size(), ties, ties_left, chosen.data()); });
        count = std::min(count, ranks.size());
        take(ranks.begin, keys, block.begin, offsets{chosen}.first(count));
        ranks.begin += count;
      });
    });
  }

  void write_last(const code_range<Key>& ties, index_t wanted_ties, const parts& shared) const {
    int part = 0;
    while (part < shared.count - 1 && shared.before[part + 1].tied < wanted_ties) ++part;
    const index_t skipped = wanted_ties - 1 - shared.before[part].tied;
    write_one(0, ties.find_in(keys_, shared.range_of(part), skipped));
  }

  void write_by_key(const code_range<Key>& ties, index_t wanted_ties, const parts& shared) const {
    std::array<index_t, tuning::most_sorted> candidates{};
    collect(ties, wanted_ties, shared,
            [&](index_t rank, const Key*, index_t first, offsets chosen) {
              for (const index_t offset : chosen) candidates[rank++] = first + offset;
            });
    sort_few<tuning::most_sorted>(candidates.data(), candidates.data(), static_cast<int>(job_->k),
                                  [&](index_t at) { return order_.canonical(keys_[at]); });
    for (index_t rank = 0; rank < job_->k; ++rank) write_one(rank, candidates[rank]);
  }

  void write_one(index_t rank, index_t candidate) const {
    const Key key = keys_[candidate];
    write_each(rank, &key, candidate, std::array<std::uint16_t, 1>{});
  }

  void write_each(index_t rank, const Key* keys, index_t first, offsets chosen) const {
    // These are copies, or else each store might change them.
    const lane_reader<Key> source = source_;
    const index_t index_size = job_->index_size;
    for (auto to = indices_ + rank; const index_t offset : chosen) {
      write_index((to++).get(), index_size, source.position_of(first + offset));
    }
    if (values_.get() == nullptr) return;
    for (auto to = values_ + rank; const index_t offset : chosen) *to++ = keys[offset];
  }

  const select_job* job_;
  const order_statistics<Key>* statistics_;
  worker_set workers_;
  key_order<Key> order_;
  lane_reader<Key> source_;
  lane_reader<Key> keys_;  ///< The same candidates, perhaps copied.
  strided_ptr<std::byte> indices_;
  strided_ptr<Key> values_;
};

template <class Key>
order_statistics<Key> statistics_for(const select_job& job) {
  return {job.shape, job.order.as<Key>(), 1};
}

template <class Key>
void select_from_lanes(const select_job& job, address scratch) {
  const order_statistics<Key> statistics = statistics_for<Key>(job);
  statistics.for_each_lane(scratch, [&](index_t lane, worker_set workers) {
    lane_selection<Key>{job, lane, statistics, workers}.write();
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
  if (job.k == 1) return select_best_keys(job);
  with_unsigned(job.key_size, [&]<class Key>(Key) { select_from_lanes<Key>(job, scratch); });
}

}  // namespace stridewise::detail::cpu
