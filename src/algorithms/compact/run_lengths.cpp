#include "algorithms/compact/steps.hpp"
#include "algorithms/index_checks.hpp"
#include "algorithms/joined_axes.hpp"
#include "algorithms/sort/checks.hpp"
#include "algorithms/staged_views.hpp"

#include <stridewise/unique.hpp>

namespace stridewise::detail {

void run_lengths(queue& q, const any_const_view& keys, const any_view& values,
                 const any_view& offsets, const any_view& count) {
  constexpr const char* call = "run_lengths";
  backend& device = *backend_of(q);
  const checker check{call, device};
  check_keys(check, {"keys", keys});
  check_rank_1(check, {"values", values});
  check.same_format({"values", values}, {"keys", keys});
  check.output({"values", values});
  check_length(check, {"offsets", offsets}, values.size() + 1);
  check_index_output(check, {"offsets", offsets}, keys.size());
  check_count(check, count, keys.size());
  check_disjoint(
      check, {argument{"values", values}, argument{"offsets", offsets}, argument{"count", count}});

  pipeline::run(call, device, [&](pipeline work) {
    if (keys.empty()) {
      work.fill(offsets.slice(0, 0, 1), 0);
      return work.fill(count, 0);
    }
    staged_views staged{work};
    const any_view firsts = staged.output(values);
    const any_view starts = staged.output(offsets);
    const any_view total = staged.count(count);
    const any_const_view lane = staged.input(flattened(work, keys));
    compact_job job = runs_of(work, lane, total);
    job.from = lane_of(lane);
    job.to = lane_of(firsts);
    job.positions = lane_of(starts);
    work.submit(job);
    staged.write_back();
  });
}

}  // namespace stridewise::detail
