#include "algorithms/sort/steps.hpp"

#include "algorithms/index_checks.hpp"
#include "algorithms/sort/staging.hpp"
#include "core/layout/derived_views.hpp"
#include "core/layout/lanes.hpp"
#include "core/runtime/overlap.hpp"

#include <array>
#include <utility>

namespace stridewise::detail {
namespace {

sort_job make_job(const sort_call& call, const sort_operands& views) {
  sort_job job;
  std::array<binding, 3> bound{};
  std::size_t count = 0;
  if (views.sorted) bound[count++] = {&layout_of(*views.sorted), &job.keys_out};
  if (views.payload) bound[count++] = {&layout_of(*views.payload), &job.payload_out};
  bound[count++] = {&layout_of(views.keys), &job.keys_in};
  job.shape = split_into_lanes({bound.data(), count}, call.options.axis);
  job.kept = std::exchange(job.shape.length, views.keys.extent(call.options.axis));
  if (call.options.segments) job.segments = describe_offsets(*call.options.segments);

  job.key_size = views.keys.element_size();
  job.order = make_key_order(views.keys.dtype(), call.options);
  job.stable = is_stable(call);
  if (views.payload) {
    const index_t size = views.payload->element_size();
    const index_t word = layout_of(*views.payload).alignment(size);
    job.payload = {word, size / word};
    if (call.values) job.payload_in = job.payload_out;
  }
  return job;
}

void sort_complex(pipeline work, const sort_call& call) {
  const auto& [axis, order, nans, bits, segments] = call.options;
  const std::array keys{sort_key{call.keys, order, nans}};
  if (call.indices && !call.sorted) {
    return argsort_by_steps(work, keys, *call.indices, {axis, segments});
  }
  const any_view positions = work.reserve(
      call.keys, call.indices ? call.indices->dtype() : index_type_for(call.keys.extent(axis)),
      axis);
  argsort_by_steps(work, keys, positions, {axis, segments});
  if (call.sorted) work.gather(call.keys, positions, *call.sorted, axis);
  if (call.values) work.gather(*call.values, positions, *call.values, axis);
  if (call.indices) work.copy(positions, *call.indices);
}

void sort_large_values(pipeline work, const sort_call& call, const any_view& values) {
  const int axis = call.options.axis;
  const any_view positions = work.reserve(call.keys, index_type_for(call.keys.extent(axis)), axis);
  sort_lanes(work, {.name = call.name,
                    .options = call.options,
                    .keys = call.keys,
                    .sorted = call.sorted,
                    .indices = positions});
  work.gather(values, positions, values, axis);
}

/// Each lane is one key, so it is in order.
void sort_single_keys(pipeline work, const sort_call& call) {
  if (call.sorted && !coincide(call.keys, *call.sorted)) {
    const any_view target = work.overlap(call.keys, *call.sorted)
                                ? work.reserve(*call.sorted, call.sorted->format())
                                : *call.sorted;
    work.copy(call.keys, target);
    work.copy(target, *call.sorted);
  }
  if (call.indices) work.fill(*call.indices, 0);
}

}  // namespace

segment_offsets describe_offsets(const any_const_view& offsets) {
  const index_t count = offsets.size() - 1;
  return {layout_of(offsets).origin, count > 0 ? offsets.byte_stride(0) : 0, offsets.element_size(),
          kind_of(offsets.dtype()) == number_kind::signed_, count};
}

bool is_stable(const sort_call& call) {
  const bit_range bits = call.options.bits;
  return call.indices || call.values || bits.begin > 0 || bits.end < 8 * call.keys.element_size();
}

void sort_steps(pipeline work, sort_call call) {
  if (call.keys.empty()) return check_offsets_of_nothing(work, call.options.segments);
  if (call.keys.extent(call.options.axis) == 1 && !call.options.segments) {
    return sort_single_keys(work, call);
  }
  if (call.values && !call.values->empty()) {
    call.values = fold_trailing_axes(*call.values, call.keys.rank());
    // Keys that lie inside their values move with them.
    if (overlap(call.keys, *call.values)) call.sorted.reset();
  }
  if (is_complex(call.keys.dtype())) return sort_complex(work, call);
  if (call.values && bytes_for_each_key(*call.values, call.keys) > sort_job::max_payload) {
    return sort_large_values(work, call, *call.values);
  }
  sort_lanes(work, call);
}

void stable_sort_steps(const pipeline& work, sort_call call) {
  // Empty values move nothing, but keep ties in order. Integers that tie are the same anyway.
  const dtype type = call.keys.dtype();
  const bool has_ties = kind_of(type) == number_kind::real || type == dtype::boolean;
  if (has_ties && !is_stable(call)) call.values = any_view{nullptr, dtype::uint8, {0}};
  sort_steps(work, call);
}

void sort_lanes(pipeline work, const sort_call& call) {
  const sort_operands views = stage(work, call);
  work.submit(make_job(call, views));
  write_back(work, views, call);
}

void check_offsets_of_nothing(const pipeline& work, const std::optional<any_const_view>& segments) {
  if (!segments) return;
  sort_job job;
  job.shape.length = 0;
  job.key_size = 1;
  job.segments = describe_offsets(*segments);
  work.submit(job);
}

}  // namespace stridewise::detail
