#include "core/sort_steps.hpp"

#include "core/lanes.hpp"
#include "core/overlap.hpp"

#include <array>
#include <utility>

namespace stridewise::detail {
namespace {

segment_offsets describe_offsets(const any_const_view& offsets) {
  const index_t count = offsets.size() - 1;
  return {layout_of(offsets).origin, count > 0 ? offsets.byte_stride(0) : 0, offsets.element_size(),
          kind_of(offsets.dtype()) == number_kind::signed_, count};
}

/// Empty values move nothing, but still make the sort stable.
bool moves_values(const sort_call& call) { return call.values && !call.values->empty(); }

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

  const bit_range bits = call.options.bits;
  job.key_size = views.keys.element_size();
  job.order = make_key_order(views.keys.dtype(), call.options);
  job.stable = call.indices || call.values || bits.begin > 0 || bits.end < 8 * job.key_size;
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
    const auto& offsets = call.options.segments;
    for (const auto* output : {&call.sorted, &call.indices, &call.values}) {
      // The offsets may be far more than the keys, so it is the outputs that give way.
      if (offsets && *output && work.overlap(*offsets, **output)) writes_offsets_ = true;
    }
  }

  bool takes_keys() const {
    const auto overlaps = [&](const std::optional<any_view>& output) {
      return output && work_->overlap(call_->keys, *output);
    };
    return is_aligned(call_->keys) && takes_layout(call_->keys) && !overlaps(call_->indices) &&
           !overlaps(call_->values) &&
           (!overlaps(call_->sorted) || coincide(call_->keys, *call_->sorted));
  }

  bool takes_numbers(const any_view& output) const {
    return is_aligned(output) && takes_layout(output) && !writes_offsets_;
  }

  bool takes_values(const any_view& values) const {
    return values.rank() == call_->keys.rank() && takes_layout(values) && !writes_offsets_;
  }

 private:
  bool takes_layout(const any_const_view& view) const {
    const int axis = call_->options.axis;
    return !lanes_cross(view, axis) ||
           call_->keys.extent(axis) <=
               work_->device().limits_of_sort(view.element_size()).longest_crossed_lane;
  }

  const pipeline* work_;
  const sort_call* call_;
  bool writes_offsets_ = false;
};

index_t bytes_for_each_key(const any_const_view& values, const any_const_view& keys) {
  return values.size() / keys.size() * values.element_size();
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
  if (moves_values(call)) work.gather(*call.values, positions, *call.values, axis);
  if (call.indices) work.copy(positions, *call.indices);
}

void sort_large_values(pipeline work, const sort_call& call, const any_view& values) {
  const int axis = call.options.axis;
  const any_view positions = work.reserve(call.keys, index_type_for(call.keys, axis), axis);
  sort_lanes(work, {call.name, call.options, call.keys, call.sorted, positions});
  work.gather(values, positions, values, axis);
}

}  // namespace

void sort_steps(pipeline work, sort_call call) {
  if (call.keys.empty()) return check_offsets_of_nothing(work, call.options.segments);
  if (moves_values(call)) {
    call.values = fold_trailing_axes(*call.values, call.keys.rank());
    // Keys that lie inside their values move with them.
    if (overlap(call.keys, *call.values)) call.sorted.reset();
  }
  if (kind_of(call.keys.dtype()) == number_kind::complex) return sort_complex(work, call);
  if (call.values && bytes_for_each_key(*call.values, call.keys) > sort_job::max_payload) {
    return sort_large_values(work, call, *call.values);
  }
  sort_lanes(work, call);
}

void sort_lanes(pipeline work, const sort_call& call) {
  const int axis = call.options.axis;
  const staging_rules rules{work, call};
  const auto stage = [&](const any_const_view& view) {
    return work.reserve(view, view.format(), axis);
  };

  sort_operands views{call.keys, call.sorted, moves_values(call) ? call.values : call.indices};
  const bool stages_sorted = call.sorted && !rules.takes_numbers(*call.sorted);
  if (!rules.takes_keys()) {
    const any_view block = stage(call.keys);
    work.copy(call.keys, block);
    views.keys = block;
    // Staged keys are ours to overwrite, and sorting them in place spares the back end a buffer.
    const any_view in_place =
        block.slice(axis, 0, (views.payload ? *views.payload : block).extent(axis));
    const bool sorted_serves =
        call.sorted && !stages_sorted && call.sorted->byte_stride(axis) == call.keys.element_size();
    if (!sorted_serves) views.sorted = in_place;
  } else if (stages_sorted) {
    views.sorted = stage(*call.sorted);
  }

  std::optional<any_view> payload_as_given = views.payload;
  if (call.indices && !rules.takes_numbers(*call.indices)) {
    payload_as_given = views.payload = stage(*call.indices);
  } else if (moves_values(call) && !rules.takes_values(*call.values)) {
    views.payload =
        work.reserve(call.keys, {dtype::opaque, bytes_for_each_key(*call.values, call.keys)}, axis);
    payload_as_given = unfold_like(*views.payload, *call.values);
    work.copy(*call.values, *payload_as_given);
  }

  work.sort(make_job(call, views));
  if (call.sorted && views.sorted) work.copy(*views.sorted, *call.sorted);
  for (const auto* output : {&call.indices, &call.values}) {
    if (*output && payload_as_given) work.copy(*payload_as_given, **output);
  }
}

void check_offsets_of_nothing(const pipeline& work, const std::optional<any_const_view>& segments) {
  if (!segments) return;
  sort_job job;
  job.shape.length = 0;
  job.key_size = 1;
  job.segments = describe_offsets(*segments);
  work.sort(job);
}

dtype index_type_for(const any_const_view& keys, int axis) {
  return keys.extent(axis) <= index_t{1} << 32 ? dtype::uint32 : dtype::uint64;
}

}  // namespace stridewise::detail
