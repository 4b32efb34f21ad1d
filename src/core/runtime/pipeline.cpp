#include "core/runtime/pipeline.hpp"

#include "core/jobs/copy.hpp"
#include "core/layout/lanes.hpp"
#include "core/layout/queries.hpp"
#include "core/runtime/overlap.hpp"

#include <algorithm>
#include <array>

namespace stridewise::detail {

void pipeline::record_use() const {
  if (rehearsing()) *most_ = std::max(*most_, parts_.bytes());
}

address pipeline::take(index_t count, index_t element_size) {
  const index_t offset = parts_.add(count, element_size);
  record_use();
  return scratch_ + offset;
}

/// A job's own scratch comes last, so only the rehearsal needs its size.
template <class Job>
address pipeline::scratch_of(const Job& job) const {
  return pipeline{*this}.take(rehearsing() ? device_->scratch_bytes(job) : 0, 1);
}

any_view pipeline::reserve(const any_const_view& model, element_format format, int innermost) {
  return dense_like(model, take(model.size(), format.size()), format, innermost);
}

any_const_view pipeline::aligned(const any_const_view& view) {
  if (is_aligned(view)) return view;
  const any_const_view distinct = without_repeats(view);
  const any_view block = reserve(distinct, view.format());
  copy(distinct, block);
  return repeated_like(block, view);
}

two_steps pipeline::split_at_pieces(const arithmetic_job& job, index_t pieces) {
  const two_steps steps = detail::split_at_pieces(job, pieces, scratch_, parts_);
  record_use();
  return steps;
}

bool pipeline::overlap(const any_const_view& a, const any_const_view& b) const {
  const auto in_scratch = [&](const any_const_view& view) {
    // A caller's allocator may give scratch that has the base of the caller's own views.
    const address& origin = layout_of(view).origin;
    const index_t offset = origin.offset - scratch_.offset;
    return origin.base == scratch_.base && 0 <= offset && offset < parts_.bytes();
  };
  return in_scratch(a) == in_scratch(b) && detail::overlap(a, b);
}

void pipeline::copy(const any_const_view& from, const any_view& to) const {
  if (!rehearsing() && !to.empty() && !coincide(from, to)) device_->copy(make_copy_job(from, to));
}

void pipeline::gather(const any_const_view& from, const any_const_view& indices, const any_view& to,
                      int axis) const {
  if (to.empty()) return;
  pipeline own = *this;
  const any_view target =
      overlap(from, to) || overlap(indices, to) ? own.reserve(to, to.format()) : to;
  if (rehearsing()) return;
  gather_job job = make_gather_job(from, indices, target, axis);
  job.call = call_;
  device_->gather(job);
  copy(target, to);
}

void pipeline::reduce(const reduce_job& job) const {
  if (!rehearsing()) device_->reduce(job);
}

void pipeline::scan(const scan_job& job) const {
  const address scratch = scratch_of(job);
  if (!rehearsing()) device_->scan(job, scratch);
}

void pipeline::sort(sort_job job) const {
  job.call = call_;
  const address scratch = scratch_of(job);
  if (!rehearsing()) device_->sort(job, scratch);
}

lanes pipeline::split_elements(const any_view& to, operand& to_part, const any_const_view& from,
                               operand& from_part) {
  return split_into_lanes(
      std::array{binding{&layout_of(to), &to_part}, binding{&layout_of(from), &from_part}});
}

}  // namespace stridewise::detail
