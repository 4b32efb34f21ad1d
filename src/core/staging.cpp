#include "core/staging.hpp"

#include "core/copy.hpp"
#include "core/lanes.hpp"

namespace stridewise::detail {

staged_input::staged_input(const any_const_view& view, scratch_layout& parts) : view_(&view) {
  if (!is_aligned(view)) offset_ = parts.add(without_repeats(view).size(), view.element_size());
}

any_const_view staged_input::in(address scratch) const {
  return offset_ ? repeated_like(block_at(scratch + *offset_), *view_) : *view_;
}

void staged_input::load(backend& device, address scratch) const {
  if (offset_) device.copy(make_copy_job(without_repeats(*view_), block_at(scratch + *offset_)));
}

any_view staged_input::block_at(address start) const {
  return dense_like(without_repeats(*view_), start, view_->format());
}

staged_output::staged_output(const any_view& view, bool needed, scratch_layout& parts)
    : view_(&view) {
  if (needed) offset_ = parts.add(view.size(), view.element_size());
}

any_view staged_output::in(address scratch) const {
  return offset_ ? dense_like(*view_, scratch + *offset_, view_->format()) : *view_;
}

void staged_output::store(backend& device, address scratch) const {
  if (offset_) device.copy(make_copy_job(in(scratch), *view_));
}

}  // namespace stridewise::detail
