#include "algorithms/compact/reduce_by_key.hpp"

#include "algorithms/arithmetic_types.hpp"
#include "algorithms/compact/steps.hpp"
#include "algorithms/index_checks.hpp"
#include "algorithms/reduced_shape.hpp"
#include "algorithms/segmented.hpp"
#include "algorithms/sort/checks.hpp"
#include "algorithms/staged_views.hpp"

#include <stridewise/unique.hpp>

namespace stridewise::detail {
namespace {

constexpr const char* reduce_by_key_name = "reduce_by_key";

}  // namespace

void reduce_by_key_steps(pipeline work, const any_const_view& keys, const any_const_view& values,
                         const any_view& distinct, const any_view& results, const any_view& count,
                         const arithmetic& math) {
  const any_view sorted = work.reserve(keys.format(), {keys.size()});
  const any_const_view grouped = sort_with_values(work, keys, sorted, values, 0);
  const any_view offsets = reserve_offsets(work, distinct.size(), keys.size());
  compact_job runs = runs_of(work, sorted, count);
  runs.from = lane_of(sorted);
  runs.to = lane_of(distinct);
  runs.positions = lane_of(offsets);
  work.submit(runs);
  if (!results.empty()) reduce_segments(work, grouped, results, 0, math, offsets, as_count(count));
}

void reduce_by_key(queue& q, const any_const_view& keys, const any_const_view& values,
                   const any_view& distinct, const any_view& results, const any_view& count,
                   op operation) {
  backend& device = *backend_of(q);
  const checker check{reduce_by_key_name, device};
  check_keys(check, {"keys", keys});
  check_arithmetic_types(check, operation, {"values", values}, {"results", results});
  check_rank_1(check, {"distinct", distinct});
  check.same_format({"distinct", distinct}, {"keys", keys});
  check.result_shape({"results", results},
                     result_of::reduce_by_key(keys, values, distinct.size(), operation));
  check.input({"values", values});
  check.output({"distinct", distinct});
  check.output({"results", results});
  check_count(check, count, keys.size());
  check_disjoint(check, {argument{"distinct", distinct}, argument{"results", results},
                         argument{"count", count}});

  const arithmetic math =
      make_arithmetic(operation, values.dtype(), results.dtype(), device.narrowest_accumulator());
  pipeline::run(reduce_by_key_name, device, [&](pipeline work) {
    if (keys.empty()) return work.fill(count, 0);
    staged_views staged{work};
    const any_view firsts = staged.output(at_most(distinct, 0, keys.size()));
    const any_view combined = staged.output(at_most(results, 0, keys.size()));
    const any_view total = staged.count(count);
    const any_const_view numbers = staged.input(values);
    reduce_by_key_steps(work, keys, numbers, firsts, combined, total, math);
    staged.write_back();
  });
}

}  // namespace stridewise::detail

namespace stridewise {

array_spec result_of::reduce_by_key(const array_spec& keys, const array_spec& values,
                                    index_t capacity, op operation) {
  using namespace detail;
  if (keys.rank() != 1 || values.rank() == 0 ||
      (keys.extent(0) != values.extent(0) && keys.extent(0) >= 0 && values.extent(0) >= 0)) {
    refuse(reduce_by_key_name, ": keys has shape ", describe_shape(layout_of(keys)),
           " and values has ", describe_shape(layout_of(values)),
           ", but keys must have rank 1, and the length of the first axis of values");
  }
  return {layout_of(with_capacity(reduce_by_key_name, values, 0, capacity)),
          usual_result(operation, values.format())};
}

}  // namespace stridewise
