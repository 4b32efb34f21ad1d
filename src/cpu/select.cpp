#include "core/jobs/select.hpp"
#include "core/host/threads.hpp"
#include "cpu/jobs.hpp"
#include "cpu/select/radix.hpp"

#include <cstring>

namespace stridewise::detail::cpu {
namespace {

template <class Key>
void select_lane(const select_job& job, index_t lane) {
  const key_order<Key> order = job.order.as<Key>();
  const auto keys = job.shape.walk<const Key>(job.keys, lane);
  const auto [last, below] = radix_select(keys, job.shape.length, order, job.k - 1);
  const bool writes_all = job.written != selection::last;
  index_t ties = job.k - below;
  for (index_t i = 0, to = 0; i < job.shape.length && to < job.k; ++i) {
    const Key code = order.canonical(keys[i]);
    if (code > last || (code == last && --ties < 0)) continue;
    if (!writes_all && (code < last || ties > 0)) continue;
    if (job.values.present()) job.shape.walk<Key>(job.values, lane)[to] = keys[i];
    std::memcpy(&job.shape.walk<std::byte>(job.indices, lane)[to], &i, job.index_size);
    if (writes_all) ++to;
  }
}

}  // namespace

template <>
index_t scratch_bytes(const select_job& /*job*/) {
  return 0;
}

template <>
void run(const select_job& job, address /*scratch*/) {
  const auto select = with_unsigned(job.key_size, []<class Key>(Key) { return &select_lane<Key>; });
  parallel_ranges(threads_for(job.shape.size()), job.shape.count, [&](index_t begin, index_t end) {
    for (index_t lane = begin; lane < end; ++lane) select(job, lane);
  });
}

}  // namespace stridewise::detail::cpu
