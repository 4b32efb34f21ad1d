#include "core/checks.hpp"
#include "core/lanes.hpp"
#include "core/overlap.hpp"
#include "core/pieces.hpp"
#include "core/staging.hpp"

#include <stridewise/fill.hpp>
#include <stridewise/reduce.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

namespace stridewise::detail {
namespace {

void check_shape(const checker& check, const any_layout& from, const any_layout& to,
                 std::optional<int> axis) {
  if (!axis) {
    if (to.size() == 1) return;
    check.refuse("to has shape ", describe_shape(to), " but with no axis it must have one element");
  }
  any_layout kept = from;
  kept.extents[*axis] = 1;
  const any_layout omitted = kept.at(*axis, 0);
  const any_layout& expected = to.rank == kept.rank ? kept : omitted;
  if (to.rank != expected.rank || !std::equal(to.extents, to.extents + to.rank, expected.extents)) {
    check.refuse("to has shape ", describe_shape(to), " but for axis ", *axis, " of ",
                 describe_shape(from), " it must have ", describe_shape(omitted), " or ",
                 describe_shape(kept));
  }
}

reduce_job make_job(const any_const_view& from, const any_view& to, std::optional<int> axis) {
  reduce_job job;
  any_layout source = layout_of(from);
  any_layout target = any_layout::blank(layout_of(to).origin, from.rank());
  const std::array<binding, 2> views{{{&source, &job.from}, {&target, &job.to}}};
  if (!axis) {
    job.shape = split_into_longest_lanes(views);
    return job;
  }
  if (source.extents[*axis] > 1 && source.strides[*axis] < 0) source = source.reversed(*axis);
  for (int other = 0; other < from.rank(); ++other) {
    const bool moved_up = other > *axis && to.rank() < from.rank();
    if (other != *axis) target.strides[other] = to.byte_stride(moved_up ? other - 1 : other);
  }
  job.shape = split_into_lanes(views, *axis);
  return job;
}

/// Splits a job into the levels of a tree, whose depth is what bounds the rounding errors. If
/// `everything` gives one result, the lanes are joined after the first.
std::vector<reduce_job> plan_passes(const backend& device, reduce_job job, bool everything,
                                    scratch_layout& parts) {
  std::vector<reduce_job> passes;
  for (;;) {
    const index_t pieces = device.pieces(job);
    if (pieces == 1 && (!everything || job.shape.count == 1)) break;
    const two_steps steps = split_at_pieces(job, pieces, unplaced_scratch(), parts);
    passes.push_back(steps.first);
    job = {steps.second};
    if (everything) {
      job.shape = {.length = job.shape.size()};
      job.from = dense_operand(job.shape, job.from.origin, size_of(job.math.from));
    }
  }
  passes.push_back(job);
  return passes;
}

}  // namespace

void reduce(queue& q, const any_const_view& from, const any_view& to, op operation,
            const reduce_options& options) {
  backend& device = *backend_of(q);
  const checker check{"reduce", device};
  std::optional<int> axis;
  if (options.axis) axis = layout_of(from).resolve("reduce", *options.axis);
  check.arithmetic_types(operation, {"from", from}, {"to", to});
  check_shape(check, layout_of(from), layout_of(to), axis);
  check.input({"from", from});
  check.output({"to", to});
  if (axis ? from.extent(*axis) == 0 : from.empty()) {
    if (operation == op::min || operation == op::max) {
      check.refuse("from has shape ", describe_shape(layout_of(from)), ", but a ",
                   operation == op::min ? "min" : "max", " needs at least one element in a lane");
    }
    return stridewise::fill(q, to, operation == op::sum ? 0 : 1);
  }
  if (to.empty()) return;

  scratch_layout parts;
  const staged_input source{from, parts};
  const staged_output target{to, !is_aligned(to) || overlap(from, to), parts};
  reduce_job job = make_job(source.in(unplaced_scratch()), target.in(unplaced_scratch()), axis);
  job.math = make_arithmetic(operation, from.dtype(), to.dtype(), device.narrowest_accumulator());
  std::vector<reduce_job> passes = plan_passes(device, job, !axis, parts);
  const allocation scratch = borrow_scratch("reduce", device, parts.bytes());

  source.load(device, scratch.start);
  for (reduce_job& pass : passes) {
    place_in(scratch.start, pass);
    device.reduce(pass);
  }
  target.store(device, scratch.start);
}

}  // namespace stridewise::detail
