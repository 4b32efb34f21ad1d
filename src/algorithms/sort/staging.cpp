#include "algorithms/sort/staging.hpp"

#include "core/layout/derived_views.hpp"
#include "core/layout/queries.hpp"
#include "core/runtime/overlap.hpp"

namespace stridewise::detail {
namespace {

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

/// Returns the `staged_payload`, if one is needed.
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

/// Empty values move nothing, but still make the sort stable.
const std::optional<any_view>& payload_of(const sort_call& call) {
  return call.values && !call.values->empty() ? call.values : call.indices;
}

}  // namespace

sort_operands stage(pipeline& work, const sort_call& call) {
  const staging_rules rules{work, call};
  sort_operands views{call.keys, call.sorted, payload_of(call)};
  stage_keys(work, call, rules, views);
  views.staged_payload = stage_payload(work, call, rules, views);
  return views;
}

void write_back(const pipeline& work, const sort_operands& views, const sort_call& call) {
  if (call.sorted && views.sorted) work.copy(*views.sorted, *call.sorted);
  const std::optional<any_view>& payload = payload_of(call);
  if (payload && views.staged_payload) work.copy(*views.staged_payload, *payload);
}

index_t bytes_for_each_key(const any_const_view& values, const any_const_view& keys) {
  return values.size() / keys.size() * values.element_size();
}

}  // namespace stridewise::detail
