#include "algorithms/arithmetic_types.hpp"
#include "algorithms/reduced_shape.hpp"
#include "core/layout/lanes.hpp"
#include "core/layout/queries.hpp"
#include "core/runtime/checks.hpp"
#include "core/runtime/overlap.hpp"
#include "core/runtime/pipeline.hpp"

#include <stridewise/fill.hpp>
#include <stridewise/reduce.hpp>

#include <array>
#include <optional>

namespace stridewise::detail {
namespace {

reduce_job make_job(const any_const_view& from, const any_view& to, std::optional<int> axis) {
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

}  // namespace

void reduce(queue& q, const any_const_view& from, const any_view& to, op operation,
            const reduce_options& options) {
  backend& device = *backend_of(q);
  const checker check{"reduce", device};
  const std::optional<int> axis = resolve_axis("reduce", layout_of(from), options.axis);
  check_arithmetic_types(check, operation, {"from", from}, {"to", to});
  check_reduced_shape(check, {"to", to}, layout_of(from), axis);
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

  const bool staged = !is_aligned(to) || overlap(from, to);
  const arithmetic math =
      make_arithmetic(operation, from.dtype(), to.dtype(), device.narrowest_accumulator());
  pipeline::run("reduce", device, [&](pipeline work) {
    const any_const_view source = work.aligned(from);
    const any_view target = staged ? work.reserve(to, to.format()) : to;
    reduce_job job = make_job(source, target, axis);
    job.math = math;
    work.submit(job);
    work.copy(target, to);
  });
}

}  // namespace stridewise::detail

namespace stridewise {

array_spec result_of::reduce(const array_spec& from, op operation, const reduce_options& options) {
  using namespace detail;
  const any_layout& shape = layout_of(from);
  return {reduced_shape(shape, resolve_axis("reduce", shape, options.axis), false),
          usual_result(operation, from.format())};
}

}  // namespace stridewise
