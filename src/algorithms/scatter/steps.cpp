#include "algorithms/scatter/steps.hpp"

#include "algorithms/compact/reduce_by_key.hpp"
#include "algorithms/compact/steps.hpp"
#include "core/layout/derived_views.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace stridewise::detail {
namespace {

/// The narrowest unsigned type whose greatest value is no position along an axis.
dtype position_type(index_t extent) {
  if (extent <= UINT8_MAX) return dtype::uint8;
  if (extent <= UINT16_MAX) return dtype::uint16;
  return extent <= UINT32_MAX ? dtype::uint32 : dtype::uint64;
}

/// Returns a count that is 0 if an index is out of range, and otherwise 1.
device_count check_range(pipeline& work, const any_const_view& indices, const indexed_axis& axis,
                         const std::optional<any_view>& positions = {}) {
  const any_view validity = work.reserve(dtype::int64, {1});
  work.fill(validity, 1);
  check_indices_job job;
  job.axis = axis;
  job.validity = layout_of(validity).origin;
  if (positions) {
    job.position_size = positions->element_size();
    job.shape = split_into_lanes(std::array{binding{&layout_of(*positions), &job.positions},
                                            binding{&layout_of(indices), &job.indices}});
  } else {
    const any_const_view distinct = without_repeats(indices);
    job.shape = split_into_lanes(std::array{binding{&layout_of(distinct), &job.indices}});
  }
  work.submit(job);
  return as_count(validity);
}

/// Repeats the indices along the axes of `from` that they lack.
any_const_view extended(const any_const_view& indices, const any_const_view& from) {
  any_layout layout = layout_of(indices);
  while (layout.rank < from.rank()) layout.append(from.extent(layout.rank), 0);
  return {layout, indices.format()};
}

}  // namespace

void scatter_steps(pipeline work, const any_const_view& from, const any_const_view& indices,
                   const any_view& to, int axis) {
  const indexed_axis target = indexed(to, axis, indices.dtype());
  if (work.device().scatters_in_order()) {
    scatter_job job = make_scatter_job(from, extended(indices, from), to, axis);
    job.indices_repeat = scatter_job::repeats::anywhere;
    job.validity = check_range(work, indices, target);
    return work.submit(job);
  }
  const index_t length = indices.extent(axis);
  const any_view padded =
      work.reserve(resized(indices, axis, length + 1), position_type(target.extent), axis);
  const any_view positions = padded.slice(axis, 0, length);
  work.fill(padded.slice(axis, length, length + 1), -1);
  const device_count validity = check_range(work, indices, target, positions);
  const any_const_view values = sort_with_values(work, positions, positions, from, axis);
  scatter_job job = make_scatter_job(values, extended(positions, from), to, axis);
  if (length > 1) job.indices_repeat = scatter_job::repeats::together;
  job.validity = validity;
  work.submit(job);
}

void accumulate_steps(pipeline work, const any_const_view& from, const any_const_view& indices,
                      const any_view& to, op operation, bool wraps) {
  indexed_axis target = indexed(to, 0, indices.dtype());
  if (!wraps) target.wrap = 0;
  const arithmetic math =
      make_arithmetic(operation, from.dtype(), to.dtype(), work.device().narrowest_accumulator());
  // Rounded to 16 bits after each value, a sum of ones would stop at 256.
  const bool rounds_once = kind_of(to.dtype()) == number_kind::real && to.element_size() == 2;
  if (work.device().scatters_in_order() && !rounds_once) {
    accumulate_job job = make_accumulate_job(from, indices, to);
    job.math = math;
    job.validity = check_range(work, indices, target);
    return work.submit(job);
  }
  const any_view positions = work.reserve(position_type(target.extent), {indices.size()});
  const device_count validity = check_range(work, indices, target, positions);

  // The totals stay in the accumulators' type, so that they are rounded only once.
  const index_t capacity = std::min(indices.size(), target.extent);
  const any_view distinct = work.reserve(positions.format(), {capacity});
  const any_view totals = work.reserve(resized(to, 0, capacity), math.accumulator);
  const any_view count = work.reserve(dtype::int64, {1});
  arithmetic to_totals = math;
  to_totals.to = math.accumulator;
  reduce_by_key_steps(work, positions, from, distinct, totals, count, to_totals);

  accumulate_job job = make_accumulate_job(totals, distinct, to);
  job.math = math;
  job.math.from = math.accumulator;
  job.validity = validity;
  job.count = as_count(count);
  work.submit(job);
}

}  // namespace stridewise::detail
