#include "core/jobs/quantile.hpp"
#include "core/host/threads.hpp"
#include "core/numbers/unsigned.hpp"
#include "cpu/jobs.hpp"
#include "cpu/select/brackets.hpp"
#include "cpu/select/code_range.hpp"
#include "cpu/select/order_statistics.hpp"
#include "cpu/select/results.hpp"
#include "cpu/select/short_lanes.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace stridewise::detail::cpu {
namespace {

template <class Key>
order_statistics<Key> statistics_for(const quantile_job& job) {
  return {job.shape, job.rule.order.as<Key>(), std::ssize(job.fractions)};
}

/// The keys that a job's fractions need of a lane.
class needed_keys {
 public:
  /// `count` is above 0.
  needed_keys(const quantile_job& job, index_t count) {
    index_t* end = places_.data();
    for (quantile_place* own = quantiles_.data(); const double fraction : job.fractions) {
      const auto [low, weight] = *own++ = job.rule.place_of(fraction, count);
      *end++ = low;
      if (weight > 0) *end++ = low + 1;
    }
    std::sort(places_.data(), end);
    size_ = std::unique(places_.data(), end) - places_.data();
    for (quantile_place& own : std::span{quantiles_}.first(job.fractions.size())) {
      own.low = std::ranges::lower_bound(places(), own.low) - places().begin();
    }
  }

  /// In the lane's sort, ascending and each once.
  std::span<const index_t> places() const { return std::span{places_}.first(size_); }
  /// Where the `i`th fraction lies among these keys alone.
  quantile_place place_of(index_t i) const { return quantiles_[i]; }

 private:
  std::array<index_t, most_places> places_;
  std::array<quantile_place, tuning::most_quantiles> quantiles_;
  index_t size_;
};

template <class Key>
void select_quantiles(const quantile_job& job, address scratch) {
  const key_order<Key> order = job.rule.order.as<Key>();
  const auto nan_codes = code_range<Key>::ties_of(order, order.highest);
  const order_statistics<Key> statistics = statistics_for<Key>(job);
  const needed_keys without_nans{job, job.shape.length};
  statistics.for_each_lane(scratch, [&](index_t lane, worker_set workers) {
    const auto keys = statistics.gathered({job.shape, job.keys, lane}, workers);
    const auto results = job.shape.walk<std::byte>(job.results, lane);
    const auto find = [&](const needed_keys& needed) {
      std::array<code_for<Key>, most_places> codes;
      statistics.find(keys, needed.places(), codes.data(), workers);
      const auto code_at = [&](index_t at) { return order.join_ties(static_cast<Key>(codes[at])); };
      for (index_t i = 0; i < std::ssize(job.fractions); ++i) {
        write_quantile(job.rule, &results[i], needed.place_of(i), code_at);
      }
    };

    const index_t nans = job.rule.has_nans ? nan_codes.count_in(keys, workers) : 0;
    const index_t count = job.rule.counted(keys.length(), nans);
    if (count > 0) return nans == 0 ? find(without_nans) : find({job, count});
    for (index_t i = 0; i < std::ssize(job.fractions); ++i) job.rule.write_nan(&results[i]);
  });
}

template <class Key>
void look_up_quantiles(const quantile_job& job) {
  const key_order<Key> order = job.rule.order.as<Key>();
  const int threads = threads_for(job.shape.count * std::ssize(job.fractions));
  parallel_ranges(threads, job.shape.count, [&](index_t begin, index_t end) {
    for (index_t lane = begin; lane < end; ++lane) {
      const auto keys = job.shape.walk<const Key>(job.keys, lane);
      const auto code_at = [&](index_t place) { return order.canonical(keys[place]); };
      const index_t count = counted_in_order(job.rule, job.shape.length, code_at);
      const auto results = job.shape.walk<std::byte>(job.results, lane);
      for (index_t i = 0; const double fraction : job.fractions) {
        write_quantile(job.rule, &results[i++], fraction, count, code_at);
      }
    }
  });
}

}  // namespace

template <>
index_t scratch_bytes(const quantile_job& job) {
  if (job.is_sorted || has_short_lanes(job)) return 0;
  return with_unsigned(job.rule.key_size,
                       [&]<class Key>(Key) { return statistics_for<Key>(job).scratch_bytes(); });
}

template <>
void run(const quantile_job& job, address scratch) {
  if (has_short_lanes(job)) return run_side_by_side(job);
  with_unsigned(job.rule.key_size, [&]<class Key>(Key) {
    job.is_sorted ? look_up_quantiles<Key>(job) : select_quantiles<Key>(job, scratch);
  });
}

}  // namespace stridewise::detail::cpu
