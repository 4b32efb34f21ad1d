#include "algorithms/compact/steps.hpp"

#include "algorithms/conversions.hpp"
#include "algorithms/index_checks.hpp"
#include "algorithms/sort/steps.hpp"
#include "core/layout/derived_views.hpp"

#include <algorithm>

namespace stridewise::detail {

compact_job make_compact_job(const any_const_view& keys, compact_job::rule picks,
                             const any_view& count) {
  const dtype part = part_of(keys.dtype());
  const index_t key_bytes = keys.size() / keys.extent(0) * keys.element_size();
  compact_job job;
  job.keys = lane_of(keys);
  job.parts = {make_key_order(part, {}), size_of(part), key_bytes / size_of(part)};
  job.picks = picks;
  job.count = layout_of(count).origin;
  return job;
}

compact_job runs_of(pipeline& work, const any_const_view& keys, const any_view& count) {
  return make_compact_job(with_one_nan(work, keys, keys.rank() - 1), compact_job::rule::starts_run,
                          count);
}

device_count as_count(const any_const_view& count) { return {layout_of(count).origin}; }

any_view reserve_offsets(pipeline& work, index_t capacity, index_t length) {
  return work.reserve(index_type_for(length + 1), {capacity + 1});
}

void gather_first(const pipeline& work, const any_const_view& from, const any_const_view& positions,
                  const any_view& to, int axis, device_count count) {
  if (to.empty()) return;
  const any_const_view used = positions.slice(0, 0, to.extent(axis));
  gather_job job = make_gather_job(from, spread_over(used, to, axis), to, axis);
  job.count = count;
  job.first_index = layout_of(used).origin;
  job.index_count = used.size();
  work.submit(job);
}

any_view at_most(const any_view& view, int axis, index_t extent) {
  return view.slice(axis, 0, std::min(extent, view.extent(axis)));
}

any_const_view sort_with_values(pipeline& work, const any_const_view& keys, const any_view& sorted,
                                const any_const_view& values, int axis) {
  sort_call sort{.name = nullptr, .options = {.axis = axis}, .keys = keys, .sorted = sorted};
  if (values.empty() || values.byte_stride(axis) == 0) {
    stable_sort_steps(work, sort);
    return values;
  }
  if (values.rank() == keys.rank() && values.element_size() <= sort_job::max_payload) {
    const any_view moved = work.reserve(values, values.format(), axis);
    work.copy(values, moved);
    sort.values = moved;
    sort_steps(work, sort);
    return moved;
  }
  const any_view moved = work.reserve(values, values.format(), values.rank() - 1);
  pipeline brief = work;
  const any_view positions = brief.reserve(keys, index_type_for(keys.extent(axis)), axis);
  sort.indices = positions;
  sort_steps(brief, sort);
  brief.gather(values, positions, moved, axis);
  return moved;
}

}  // namespace stridewise::detail
