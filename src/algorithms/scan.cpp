#include "algorithms/arithmetic_types.hpp"
#include "algorithms/index_checks.hpp"
#include "algorithms/segmented.hpp"
#include "core/layout/lanes.hpp"
#include "core/layout/queries.hpp"
#include "core/runtime/checks.hpp"
#include "core/runtime/overlap.hpp"
#include "core/runtime/pipeline.hpp"

#include <stridewise/scan.hpp>

#include <array>

namespace stridewise::detail {
namespace {

scan_job make_scan_job(const any_const_view& from, const any_view& to, int axis) {
  scan_job job;
  const std::array<binding, 2> views{{{&layout_of(from), &job.from}, {&layout_of(to), &job.to}}};
  job.shape = split_into_lanes(views, axis);
  return job;
}

}  // namespace

void scan(queue& q, const any_const_view& from, const any_view& to, op operation,
          const scan_options& options) {
  backend& device = *backend_of(q);
  const checker check{"scan", device};
  const std::optional<any_const_view>& segments = options.segments;
  const int axis = layout_of(from).resolve("scan", options.axis.value_or(segments ? 0 : -1));
  check_arithmetic_types(check, operation, {"from", from}, {"to", to});
  check.same_shape({"to", to}, {"from", from});
  check.input({"from", from});
  check.output({"to", to});
  if (segments) check_offsets(check, *segments);
  if (to.empty() && !segments) return;

  const arithmetic math =
      make_arithmetic(operation, from.dtype(), to.dtype(), device.narrowest_accumulator());
  pipeline::run("scan", device, [&](pipeline work) {
    if (segments && to.empty()) return check_offsets_alone(work, *segments, to.extent(axis));
    const bool staged = !is_aligned(to) || (!coincide(from, to) && overlap(from, to)) ||
                        (segments && overlap(*segments, to));
    const any_const_view source = work.aligned(from);
    const any_view target = staged ? work.reserve(to, to.format()) : to;
    if (segments) {
      work.copy(to, target);  // After a bad offset, this is what comes back.
      scan_segments(work, source, target, axis, math, *segments, options.exclusive);
    } else {
      scan_job job = make_scan_job(source, target, axis);
      job.math = math;
      job.exclusive = options.exclusive;
      work.submit(job);
    }
    work.copy(target, to);
  });
}

}  // namespace stridewise::detail

namespace stridewise {

array_spec result_of::scan(const array_spec& from, op operation) {
  return {detail::layout_of(from), detail::usual_result(operation, from.format())};
}

}  // namespace stridewise
