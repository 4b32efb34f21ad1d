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

namespace stridewise::detail::cpu {
namespace {

template <class Key>
order_statistics<Key> statistics_for(const quantile_job& job) {
  return {job.shape, job.rule.order.as<Key>(), std::ssize(job.fractions)};
}

/// The places that the fractions need among `count` keys, ascending and each once.
std::span<const index_t> list_places(const quantile_job& job, index_t count,
                                     std::array<index_t, most_places>& room) {
  index_t* end = room.data();
  for (const double fraction : job.fractions) {
    const auto [low, weight] = job.rule.place_of(fraction, count);
    *end++ = low;
    if (weight > 0) *end++ = low + 1;
  }
  std::sort(room.data(), end);
  return {room.data(), std::unique(room.data(), end)};
}

template <class Key>
void select_quantiles(const quantile_job& job, address scratch) {
  const key_order<Key> order = job.rule.order.as<Key>();
  const auto nan_codes = code_range<Key>::ties_of(order, order.highest);
  const order_statistics<Key> statistics = statistics_for<Key>(job);
  statistics.for_each_lane(scratch, [&](index_t lane, worker_set workers) {
    key_block<Key> copy;
    const auto keys = lane_reader<Key>{job.shape, job.keys, lane}.gathered_in(copy);
    const index_t nans = job.rule.has_nans ? nan_codes.count_in(keys, workers) : 0;
    const index_t count = job.rule.counted(keys.length(), nans);

    std::array<index_t, most_places> room;
    std::array<code_for<Key>, most_places> codes;
    std::span<const index_t> places;
    if (count > 0) {
      places = list_places(job, count, room);
      statistics.find(keys, places, codes.data(), workers);
    }
    write_quantiles(job, job.shape.start(job.results, lane), count, [&](index_t place) {
      const auto code = codes[std::ranges::lower_bound(places, place) - places.begin()];
      return order.join_ties(static_cast<Key>(code));
    });
  });
}

template <class Key>
void look_up_quantiles(const quantile_job& job) {
  const key_order<Key> order = job.rule.order.as<Key>();
  const int threads = threads_for(job.shape.count * std::ssize(job.fractions));
  parallel_ranges(threads, job.shape.count, [&](index_t begin, index_t end) {
    for (index_t lane = begin; lane < end; ++lane) {
      const auto keys = job.shape.walk<const Key>(job.keys, lane);
      write_sorted_quantiles(job, job.shape.start(job.results, lane),
                             [&](index_t place) { return order.canonical(keys[place]); });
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
