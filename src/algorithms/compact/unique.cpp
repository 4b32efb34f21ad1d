// The distinct keys are the first of each run in a stable sort.

#include "algorithms/compact/unique.hpp"

#include "algorithms/compact/steps.hpp"
#include "algorithms/conversions.hpp"
#include "algorithms/index_checks.hpp"
#include "algorithms/joined_axes.hpp"
#include "algorithms/reduced_shape.hpp"
#include "algorithms/segmented.hpp"
#include "algorithms/sort/checks.hpp"
#include "algorithms/sort/steps.hpp"
#include "algorithms/staged_views.hpp"
#include "core/layout/derived_views.hpp"

#include <vector>

namespace stridewise::detail {
namespace {

constexpr const char* unique_name = "unique";

struct sorted_keys {
  any_view keys;       ///< One lane, or a table with a row for each key.
  any_view positions;  ///< Empty if they were not asked for.
};

sorted_keys sort_elements(pipeline& work, const any_const_view& keys, dtype index_type,
                          bool needs_positions) {
  const sorted_keys sorted{work.reserve(keys.format(), {keys.size()}),
                           work.reserve(index_type, {needs_positions ? keys.size() : 0})};
  sort_call sort{.name = unique_name, .options = {.axis = 0}, .keys = keys, .sorted = sorted.keys};
  if (needs_positions) sort.indices = sorted.positions;
  stable_sort_steps(work, sort);
  return sorted;
}

sorted_keys sort_slices(pipeline& work, const any_const_view& keys, int axis, dtype index_type) {
  const index_t length = keys.extent(axis);
  if (keys.empty()) {  // Slices of no elements all tie.
    const any_view zeros = work.reserve(dtype::uint8, {length});
    work.fill(zeros, 0);
    return sort_elements(work, zeros, index_type, true);
  }
  const sorted_keys sorted{work.reserve(keys.format(), {length, keys.size() / length}),
                           work.reserve(index_type, {length})};
  pipeline brief = work;
  // Rows that differ only in their complex NaNs must become neighbours.
  const any_const_view rows =
      with_one_nan(brief, with_axes_joined(brief, keys, axis_range(0, keys.rank(), axis)), 1);
  std::vector<sort_key> columns;
  columns.reserve(rows.extent(1));
  for (index_t i = 0; i < rows.extent(1); ++i) columns.emplace_back(rows.column(i));
  argsort_by_steps(brief, columns, sorted.positions, {.axis = 0});
  brief.gather(rows, sorted.positions, sorted.keys, 0);
  return sorted;
}

/// A run's length is the sum of a 1 for each of its keys.
void write_counts(pipeline work, const any_const_view& offsets, index_t length,
                  const any_view& counts, device_count count) {
  const dtype type = counts.dtype();
  const any_view one = work.reserve(type, {1});
  work.fill(one, 1);
  reduce_segments(work, repeated_like(one, resized(one, 0, length)), counts, 0,
                  make_arithmetic(op::sum, type, type, 4), offsets, count);
}

/// A GPU scatters slowly once the targets outgrow its cache. It then sorts by position instead.
bool sorts_back(const pipeline& work, const any_view& inverse) {
  constexpr index_t most_scattered_bytes = 32 << 20;
  return !work.device().scatters_in_order() &&
         inverse.size() * inverse.element_size() > most_scattered_bytes;
}

/// Takes each sorted key's rank back to where the key came from. It may reorder both.
void unsort(pipeline work, const any_view& ranks, const any_view& positions, const any_view& to) {
  if (!sorts_back(work, to)) return work.submit(make_scatter_job(ranks, positions, to, 0));
  sort_steps(work, {.name = nullptr,
                    .options = {.axis = 0},
                    .keys = positions,
                    .sorted = positions,
                    .values = ranks});
  convert(work, ranks, to);
}

void write_inverse(pipeline work, const any_view& ranks, const any_view& positions,
                   const any_view& inverse) {
  const any_layout& shape = layout_of(inverse);
  if (const auto lane = join_axes(shape, axis_range(0, shape.rank))) {
    return unsort(work, ranks, positions, {*lane, inverse.format()});
  }
  const any_view flat = work.reserve(inverse.format(), {inverse.size()});
  unsort(work, ranks, positions, flat);
  work.copy(
      {any_layout::dense(layout_of(flat).origin, flat.element_size(), shape.rank, shape.extents),
       flat.format()},
      inverse);
}

std::optional<argument> named(const char* name, const std::optional<any_view>& view) {
  if (!view) return {};
  return argument{name, *view};
}

}  // namespace

void unique_steps(pipeline work, const any_const_view& keys, int axis, const any_view& distinct,
                  const any_view& count, const unique_options& more) {
  const index_t length = keys.extent(axis);
  const index_t capacity = distinct.extent(axis);
  const bool has_slices = keys.rank() > 1;
  const dtype index_type = more.index ? more.index->dtype() : index_type_for(length);
  const auto [sorted, positions] =
      has_slices ? sort_slices(work, keys, axis, index_type)
                 : sort_elements(work, keys, index_type, more.index || more.inverse);

  compact_job runs = runs_of(work, sorted, count);
  if (!has_slices) {
    runs.from = lane_of(sorted);
    runs.to = lane_of(distinct);
  }
  const bool needs_offsets = has_slices || more.index || more.counts;
  const any_view offsets = reserve_offsets(work, needs_offsets ? capacity : 0, length);
  runs.positions = lane_of(offsets);
  const bool is_scattered = more.inverse && !sorts_back(work, *more.inverse);
  const any_view ranks = work.reserve(is_scattered ? more.inverse->dtype() : index_type_for(length),
                                      {more.inverse ? length : 0});
  runs.ranks = lane_of(ranks);
  work.submit(runs);

  const device_count found = as_count(count);
  if (has_slices) {
    const any_view firsts = work.reserve(index_type, {capacity});
    gather_first(work, positions, offsets, firsts, 0, found);
    gather_first(work, keys, firsts, distinct, axis, found);
  }
  if (more.index) gather_first(work, positions, offsets, *more.index, 0, found);
  if (more.counts && capacity > 0) write_counts(work, offsets, length, *more.counts, found);
  if (more.inverse) write_inverse(work, ranks, positions, *more.inverse);
}

void unique(queue& q, const any_const_view& keys, const any_view& distinct, const any_view& count,
            const unique_options& options) {
  backend& device = *backend_of(q);
  const checker check{unique_name, device};
  check_keys(check, {"keys", keys});
  const std::optional<int> axis = resolve_axis(unique_name, layout_of(keys), options.axis);
  const int along = axis.value_or(0);
  const index_t length = axis ? keys.extent(along) : keys.size();
  const index_t capacity = distinct.rank() > along ? distinct.extent(along) : 0;
  check.result_shape({"distinct", distinct}, result_of::unique(keys, capacity, axis));
  check.same_format({"distinct", distinct}, {"keys", keys});
  check.output({"distinct", distinct});
  check_count(check, count, length);
  const std::optional<argument> index = named("index", options.index);
  const std::optional<argument> inverse = named("inverse", options.inverse);
  const std::optional<argument> counts = named("counts", options.counts);
  if (index) {
    check_length(check, *index, capacity);
    check_index_output(check, *index, length - 1);
  }
  if (inverse) {
    axis ? check_length(check, *inverse, length) : check.same_shape(*inverse, {"keys", keys});
    check_index_output(check, *inverse, length - 1);
  }
  if (counts) {
    check_length(check, *counts, capacity);
    check_index_output(check, *counts, length);
  }
  check_disjoint(
      check, {argument{"distinct", distinct}, argument{"count", count}, index, inverse, counts});

  pipeline::run(unique_name, device, [&](pipeline work) {
    if (length == 0) return work.fill(count, 0);
    staged_views staged{work};
    const any_view firsts = staged.output(at_most(distinct, along, length));
    const any_view total = staged.count(count);
    unique_options more{.inverse = staged.output(options.inverse)};
    if (options.index) more.index = staged.output(at_most(*options.index, 0, length));
    if (options.counts) more.counts = staged.output(at_most(*options.counts, 0, length));
    // The sort is done with single keys before anything is written, but slices are read again.
    const any_const_view source =
        axis && keys.rank() > 1 ? staged.input(keys) : flattened(work, keys);
    unique_steps(work, source, along, firsts, total, more);
    staged.write_back();
  });
}

}  // namespace stridewise::detail

namespace stridewise {

array_spec result_of::unique(const array_spec& keys, index_t capacity, std::optional<int> axis) {
  return detail::with_capacity(detail::unique_name, keys, axis, capacity);
}

}  // namespace stridewise
