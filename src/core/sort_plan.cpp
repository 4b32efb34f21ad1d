#include "core/sort_plan.hpp"

#include "core/copy.hpp"
#include "core/lanes.hpp"
#include "core/overlap.hpp"

#include <algorithm>
#include <array>

namespace stridewise::detail {

sort_plan::sort_plan(backend& device, const sort_call& call, int axis)
    : device_(&device), call_(call), axis_(axis) {
  const any_const_view& keys = call.keys;
  const bit_range bits = call.options.bits;
  stable_ = call.indices || call.values || bits.begin > 0 || bits.end < 8 * keys.element_size();
  if (call_.values && call_.values->empty()) call_.values.reset();
  if (call_.values) {
    call_.values = fold_trailing_axes(*call_.values, keys.rank());
    value_bytes_ = call_.values->size() / keys.size() * call_.values->element_size();
    gather_values_ = value_bytes_ > sort_job::max_payload;
    // Keys that lie inside their values move with them.
    if (overlap(keys, *call_.values)) call_.sorted.reset();
  }
  stage_sorted_ = call_.sorted && !is_aligned(*call_.sorted);
  stage_keys_ = !is_aligned(keys) || (call_.indices && overlap(keys, *call_.indices)) ||
                (call_.values && !call_.sorted && !gather_values_) ||
                (call_.sorted && !coincide(keys, *call_.sorted) && overlap(keys, *call_.sorted));

  const operands views = place(unplaced_scratch());
  const index_t gathered = gather_values_ ? keys.size() * value_bytes_ : 0;
  scratch_layout total;
  total.add(views.rest);
  total.add(std::max(device.scratch_bytes(make_job(views)), gathered));
  scratch_bytes_ = total.bytes();
}

void sort_plan::run(address scratch) const {
  const operands views = place(scratch);
  const address rest = scratch + views.rest;

  copy_unless_same(call_.keys, {layout_of(views.keys), views.keys.format()});
  if (call_.values && views.packed) copy_unless_same(*call_.values, *views.packed);
  device_->sort(make_job(views), rest);
  if (call_.values && views.packed) copy_unless_same(*views.packed, *call_.values);
  if (call_.sorted && views.sorted) copy_unless_same(*views.sorted, *call_.sorted);
  if (call_.indices && views.payload) copy_unless_same(*views.payload, *call_.indices);
  if (gather_values_ && call_.values && views.payload) {
    const any_view gathered = dense_like(*call_.values, rest, call_.values->format());
    device_->gather(make_gather_job(*call_.values, *views.payload, gathered, axis_));
    device_->copy(make_copy_job(gathered, *call_.values));
  }
}

sort_plan::operands sort_plan::place(address scratch) const {
  scratch_layout parts;
  const auto stage = [&](element_format format) {
    const address origin = scratch + parts.add(call_.keys.size(), format.size());
    return dense_like(call_.keys, origin, format, axis_);
  };

  operands views{call_.keys, call_.sorted, call_.indices ? call_.indices : call_.values};
  if (stage_keys_ || stage_sorted_) {
    // One block serves both ends. Staged keys are ours to overwrite, and sorting them in place
    // spares the back end a buffer.
    const any_view block = stage(call_.keys.format());
    if (stage_keys_) views.keys = block;
    views.sorted = block;
  }
  if (gather_values_) {
    const bool narrow = call_.keys.extent(axis_) <= index_t{1} << 32;
    views.payload = stage(narrow ? dtype::uint32 : dtype::uint64);
  } else if (call_.values && call_.values->rank() > call_.keys.rank()) {
    views.payload = stage({dtype::opaque, value_bytes_});
    views.packed = unfold_like(*views.payload, *call_.values);
  } else if (call_.indices && !is_aligned(*call_.indices)) {
    views.payload = stage(call_.indices->format());
  }
  views.rest = parts.bytes();
  return views;
}

sort_job sort_plan::make_job(const operands& views) const {
  sort_job job;
  std::array<binding, 3> bound{};
  std::size_t count = 0;
  if (views.sorted) bound[count++] = {&layout_of(*views.sorted), &job.keys_out};
  if (views.payload) bound[count++] = {&layout_of(*views.payload), &job.payload_out};
  bound[count++] = {&layout_of(views.keys), &job.keys_in};
  job.shape = split_into_lanes({bound.data(), count}, axis_);

  job.key_size = views.keys.element_size();
  job.order = make_key_order(views.keys.dtype(), call_.options);
  job.stable = stable_;
  if (views.payload) {
    const index_t size = views.payload->element_size();
    const index_t word = layout_of(*views.payload).alignment(size);
    job.payload = {word, size / word};
    if (call_.values && !gather_values_) job.payload_in = job.payload_out;
  }
  return job;
}

void sort_plan::copy_unless_same(const any_const_view& from, const any_view& to) const {
  if (!coincide(from, to)) device_->copy(make_copy_job(from, to));
}

}  // namespace stridewise::detail
