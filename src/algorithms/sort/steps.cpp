#include "algorithms/sort/steps.hpp"

#include "core/layout/lanes.hpp"
#include "core/layout/queries.hpp"
#include "core/runtime/overlap.hpp"

#include <array>
#include <utility>

namespace stridewise::detail {
namespace {

/// The views that a back end sorts.
struct sort_operands {
  any_const_view keys;
  std::optional<any_view> sorted;
  std::optional<any_view> payload;
};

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

/// Which views of a call a back end takes as they are.
class staging_rules {
 public:
  staging_rules(const pipeline& work, const sort_call& call) : work_(&work), call_(&call) {
    // The offsets may be far more than the keys, so it is the outputs that give way.
    if (const auto& offsets = call.options.segments) {
      writes_offsets_ = overlaps(*offsets, call.sorted) || overlaps(*offsets, call.indices) ||
                        overlaps(*offsets, call.values);
    }
  }

  bool takes_keys() const {
    const any_const_view& keys = call_->keys;
    const bool in_place = call_->sorted && coincide(keys, *call_->sorted);
    return is_aligned(keys) && takes_layout(keys) && (in_place || !overlaps(keys, call_->sorted)) &&
           !overlaps(keys, call_->indices) && !overlaps(keys, call_->values);
  }

  bool takes_numbers(const any_view& output) const {
    return is_aligned(output) && takes_layout(output) && !writes_offsets_;
  }

  bool takes_values(const any_view& values) const {
    return values.rank() == call_->keys.rank() && takes_layout(values) && !writes_offsets_;
  }

 private:
  bool overlaps(const any_const_view& input, const std::optional<any_view>& output) const {
    return output && work_->overlap(input, *output);
  }

  bool takes_layout(const any_const_view& view) const {
    const int axis = call_->options.axis;
    return !lanes_cross(view, axis) ||
           view.extent(axis) <=
               work_->device().limits_of_sort(view.element_size()).longest_crossed_lane;
  }

  const pipeline* work_;
  const sort_call* call_;
  bool writes_offsets_ = false;
};

/// The narrowest type that numbers the lanes along `axis`.
dtype index_type_for(const any_const_view& keys, int axis) {
  return keys.extent(axis) <= index_t{1} << 32 ? dtype::uint32 : dtype::uint64;
}

index_t bytes_for_each_key(const any_const_view& values, const any_const_view& keys) {
  return values.size() / keys.size() * values.element_size();
}

void stage_keys(pipeline& work, const sort_call& call, const staging_rules& rules,
                sort_operands& views) {
  const int axis = call.options.axis;
  const auto& sorted = call.sorted;
  if (rules.takes_keys()) {
    if (sorted && !rules.takes_numbers(*sorted)) {
      views.sorted = work.reserve(*sorted, sorted->format(), axis);
    }
    return;
  }
  const any_view block = work.reserve(call.keys, call.keys.format(), axis);
  work.copy(call.keys, block);
  views.keys = block;
  if (sorted && rules.takes_numbers(*sorted) &&
      sorted->byte_stride(axis) == sorted->element_size()) {
    return;
  }
  // Staged keys are ours to overwrite, and sorting them in place spares the back end a buffer.
  views.sorted = block.slice(axis, 0, views.payload.value_or(block).extent(axis));
}

/// Returns the stand-in for the indices or values, in their shape, if they need one.
std::optional<any_view> stage_payload(pipeline& work, const sort_call& call,
                                      const staging_rules& rules, sort_operands& views) {
  const int axis = call.options.axis;
  if (call.indices && !rules.takes_numbers(*call.indices)) {
    return views.payload = work.reserve(*call.indices, call.indices->format(), axis);
  }
  if (!call.values || call.values->empty() || rules.takes_values(*call.values)) return {};
  const any_view joined =
      work.reserve(call.keys, {dtype::opaque, bytes_for_each_key(*call.values, call.keys)}, axis);
  const any_view in_pieces = unfold_like(joined, *call.values);
  work.copy(*call.values, in_pieces);
  views.payload = joined;
  return in_pieces;
}

void sort_complex(pipeline work, const sort_call& call) {
  const auto& [axis, order, nans, bits, segments] = call.options;
  const std::array keys{sort_key{call.keys, order, nans}};
  if (call.indices && !call.sorted) {
    return argsort_by_steps(work, keys, *call.indices, {axis, segments});
  }
  const any_view positions = work.reserve(
      call.keys, call.indices ? call.indices->dtype() : index_type_for(call.keys, axis), axis);
  argsort_by_steps(work, keys, positions, {axis, segments});
  if (call.sorted) work.gather(call.keys, positions, *call.sorted, axis);
  if (call.values) work.gather(*call.values, positions, *call.values, axis);
  if (call.indices) work.copy(positions, *call.indices);
}

void sort_large_values(pipeline work, const sort_call& call, const any_view& values) {
  const int axis = call.options.axis;
  const any_view positions = work.reserve(call.keys, index_type_for(call.keys, axis), axis);
  sort_lanes(work, {.name = call.name,
                    .options = call.options,
                    .keys = call.keys,
                    .sorted = call.sorted,
                    .indices = positions});
  work.gather(values, positions, values, axis);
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

void sort_lanes(pipeline work, const sort_call& call) {
  const staging_rules rules{work, call};
  // Empty values move nothing, but still make the sort stable.
  const auto& payload = call.values && !call.values->empty() ? call.values : call.indices;
  sort_operands views{call.keys, call.sorted, payload};
  stage_keys(work, call, rules, views);
  const std::optional<any_view> staged_payload = stage_payload(work, call, rules, views);

  work.sort(make_job(call, views));
  if (call.sorted && views.sorted) work.copy(*views.sorted, *call.sorted);
  if (payload && staged_payload) work.copy(*staged_payload, *payload);
}

void check_offsets_of_nothing(const pipeline& work, const std::optional<any_const_view>& segments) {
  if (!segments) return;
  sort_job job;
  job.shape.length = 0;
  job.key_size = 1;
  job.segments = describe_offsets(*segments);
  work.sort(job);
}

}  // namespace stridewise::detail
