#include "core/checks.hpp"
#include "core/lanes.hpp"
#include "core/overlap.hpp"
#include "core/staging.hpp"

#include <stridewise/scan.hpp>

#include <array>

namespace stridewise::detail {
namespace {

scan_job make_job(const any_const_view& from, const any_view& to, int axis) {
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
  const int axis = layout_of(from).resolve("scan", options.axis);
  check.arithmetic_types(operation, {"from", from}, {"to", to});
  check.same_shape({"to", to}, {"from", from});
  check.input({"from", from});
  check.output({"to", to});
  if (to.empty()) return;

  scratch_layout parts;
  const staged_input source{from, parts};
  const bool collides = !coincide(from, to) && overlap(from, to);
  const staged_output target{to, !is_aligned(to) || collides, parts};
  scan_job job = make_job(source.in(unplaced_scratch()), target.in(unplaced_scratch()), axis);
  job.math = make_arithmetic(operation, from.dtype(), to.dtype(), device.narrowest_accumulator());
  job.exclusive = options.exclusive;
  const index_t rest = parts.add(device.scratch_bytes(job));
  const allocation scratch = borrow_scratch("scan", device, parts.bytes());

  place_in(scratch.start, job);
  source.load(device, scratch.start);
  device.scan(job, scratch.start + rest);
  target.store(device, scratch.start);
}

}  // namespace stridewise::detail
