#include "core/jobs/quantile.hpp"
#include "core/host/threads.hpp"
#include "cpu/jobs.hpp"
#include "cpu/select/radix.hpp"

namespace stridewise::detail::cpu {
namespace {

template <class Key>
void find_in_lane(const quantile_job& job, index_t lane) {
  const quantile_rule& rule = job.rule;
  const key_order<Key> order = rule.order.as<Key>();
  const auto keys = job.shape.walk<const Key>(job.keys, lane);
  const index_t length = job.shape.length;
  const auto code_at = [&](index_t place) {
    return job.is_sorted ? order.canonical(keys[place])
                         : radix_select(keys, length, order, place).code;
  };
  index_t nans = 0;
  for (index_t i = 0; rule.has_nans && i < length; ++i) {
    nans += order.canonical(keys[i]) == order.highest;
  }
  const index_t count = rule.counted(length, nans);
  auto result = job.shape.walk<std::byte>(job.results, lane);
  for (const double fraction : job.fractions) {
    if (count == 0) {
      rule.write_nan(result.get());
    } else {
      const auto [low, weight] = rule.place_of(fraction, count);
      rule.write(result.get(), code_at(low), weight > 0 ? code_at(low + 1) : 0, weight);
    }
    ++result;
  }
}

}  // namespace

template <>
index_t scratch_bytes(const quantile_job& /*job*/) {
  return 0;
}

template <>
void run(const quantile_job& job, address /*scratch*/) {
  const auto find =
      with_unsigned(job.rule.key_size, []<class Key>(Key) { return &find_in_lane<Key>; });
  parallel_ranges(threads_for(job.shape.size()), job.shape.count, [&](index_t begin, index_t end) {
    for (index_t lane = begin; lane < end; ++lane) find(job, lane);
  });
}

}  // namespace stridewise::detail::cpu
