#include "algorithms/arithmetic_types.hpp"
#include "algorithms/index_checks.hpp"
#include "algorithms/joined_axes.hpp"
#include "algorithms/reduced_shape.hpp"
#include "algorithms/segmented.hpp"
#include "core/layout/lanes.hpp"
#include "core/layout/queries.hpp"
#include "core/runtime/checks.hpp"
#include "core/runtime/overlap.hpp"
#include "core/runtime/pipeline.hpp"

#include <stridewise/fill.hpp>
#include <stridewise/reduce.hpp>

#include <algorithm>
#include <array>
#include <optional>

namespace stridewise::detail {
namespace {

constexpr const char* reduce_name = "reduce";

reduce_job make_reduce_job(const any_const_view& from, const any_view& to,
                           std::optional<int> axis) {
  reduce_job job;
  any_layout source = layout_of(from);
  any_layout target = any_layout::blank(layout_of(to).origin, from.rank());
  const std::array<binding, 2> views{{{&source, &job.from}, {&target, &job.to}}};
  if (!axis) {
    job.shape = split_into_longest_lanes(views);
    job.joins_lanes = true;
    return job;
  }
  if (source.extents[*axis] > 1 && source.strides[*axis] < 0) source = source.reversed(*axis);
  target = layout_of(with_axis_kept(to, source, *axis));
  job.shape = split_into_lanes(views, *axis);
  return job;
}

/// The axis that segments cut.
int segmented_axis(const any_layout& from, const axis_list& axes) {
  const std::optional<std::span<const int>> listed = axes.listed();
  if (!listed) return from.resolve(reduce_name, 0);
  require(listed->size() == 1, reduce_name, ": ", std::ssize(*listed),
          " axes are given, but segments need one");
  return from.resolve(reduce_name, listed->front());
}

any_layout without_axes(const any_layout& from, const per_axis<int>& axes, bool keeps_axes) {
  any_layout shape = any_layout::blank(from.origin, 0);
  for (int axis = 0; axis < from.rank; ++axis) {
    const bool goes = std::ranges::count(axes, axis) > 0;
    if (!goes || keeps_axes) shape.append(goes ? 1 : from.extents[axis], from.strides[axis]);
  }
  return shape;
}

/// Checks the shape of an output for several axes, and returns it without them.
any_view results_without_axes(const checker& check, const any_view& to, const any_layout& from,
                              const per_axis<int>& axes) {
  const any_layout omitted = without_axes(from, axes, false);
  const any_layout kept = without_axes(from, axes, true);
  if (same_extents(layout_of(to), omitted)) return to;
  if (!same_extents(layout_of(to), kept)) {
    check.refuse("to has shape ", describe_shape(layout_of(to)), " but for those axes of ",
                 describe_shape(from), " it must have ", describe_shape(omitted), " or ",
                 describe_shape(kept));
  }
  return {without_axes(layout_of(to), axes, false), to.format()};
}

/// Calls `steps(work, source, target, math)` with aligned views that do not overlap.
template <class Steps>
void run_staged(backend& device, const any_const_view& from, const any_view& to, op operation,
                bool overwrites_offsets, const Steps& steps) {
  const bool staged = !is_aligned(to) || overlap(from, to) || overwrites_offsets;
  const arithmetic math =
      make_arithmetic(operation, from.dtype(), to.dtype(), device.narrowest_accumulator());
  pipeline::run(reduce_name, device, [&](pipeline work) {
    const any_const_view source = from.empty() ? from : work.aligned(from);
    const any_view target = staged ? work.reserve(to, to.format()) : to;
    steps(work, source, target, math);
    work.copy(target, to);
  });
}

void reduce_by_segment(backend& device, const any_const_view& from, const any_view& to,
                       op operation, int axis, const any_const_view& offsets) {
  run_staged(device, from, to, operation, overlap(offsets, to),
             [&](const pipeline& work, const any_const_view& source, const any_view& target,
                 const arithmetic& math) {
               to.empty() ? check_offsets_alone(work, offsets, from.extent(axis))
                          : reduce_segments(work, source, target, axis, math, offsets);
             });
}

}  // namespace

void reduce(queue& q, const any_const_view& from, const any_view& to, op operation,
            const reduce_options& options) {
  backend& device = *backend_of(q);
  const checker check{reduce_name, device};
  const per_axis<int> axes = resolve_axes(reduce_name, layout_of(from), options.axis);
  check_arithmetic_types(check, operation, {"from", from}, {"to", to});
  check.input({"from", from});
  check.output({"to", to});
  if (options.segments) {
    check_offsets(check, *options.segments);
    check.result_shape({"to", to}, result_of::reduce(from, operation, options));
    return reduce_by_segment(device, from, to, operation,
                             segmented_axis(layout_of(from), options.axis), *options.segments);
  }

  const bool has_one_axis = options.axis.listed() && axes.size() == 1;
  const bool joins_some = !has_one_axis && std::ssize(axes) < from.rank();
  const std::optional<int> axis = has_one_axis ? std::optional{axes[0]} : std::nullopt;
  if (!joins_some) check_reduced_shape(check, {"to", to}, layout_of(from), axis);
  const any_view results = joins_some ? results_without_axes(check, to, layout_of(from), axes) : to;
  if (std::ranges::any_of(axes, [&](int own) { return from.extent(own) == 0; })) {
    if (operation == op::min || operation == op::max) {
      check.refuse("from has shape ", describe_shape(layout_of(from)), ", but a ",
                   operation == op::min ? "min" : "max", " needs at least one element in a lane");
    }
    return stridewise::fill(q, to, operation == op::sum ? 0 : 1);
  }
  if (to.empty()) return;

  run_staged(device, from, results, operation, false,
             [&](pipeline work, const any_const_view& source, const any_view& target,
                 const arithmetic& math) {
               reduce_job job = joins_some ? make_reduce_job(with_axes_joined(work, source, axes),
                                                             target, target.rank())
                                           : make_reduce_job(source, target, axis);
               job.math = math;
               work.submit(job);
             });
}

}  // namespace stridewise::detail

namespace stridewise {

array_spec result_of::reduce(const array_spec& from, op operation, const reduce_options& options,
                             bool keeps_axes) {
  using namespace detail;
  any_layout shape = layout_of(from);
  if (options.segments) {
    shape.extents[segmented_axis(shape, options.axis)] = options.segments->size() - 1;
  } else {
    shape = without_axes(shape, resolve_axes(reduce_name, shape, options.axis), keeps_axes);
  }
  return {shape, usual_result(operation, from.format())};
}

}  // namespace stridewise
