#include "algorithms/staged_views.hpp"

#include "core/layout/derived_views.hpp"
#include "core/layout/queries.hpp"

#include <algorithm>

namespace stridewise::detail {
namespace {

bool has_unaligned_numbers(const any_const_view& view) {
  return view.dtype() != dtype::opaque && !view.empty() && !is_aligned(view);
}

}  // namespace

any_view staged_views::output(const any_view& view) {
  const any_view used = has_unaligned_numbers(view) ? work_->reserve(view, view.format()) : view;
  work_->copy(view, used);
  outputs_.at(size_++) = {view, used};
  return used;
}

std::optional<any_view> staged_views::output(const std::optional<any_view>& view) {
  if (!view) return {};
  return output(*view);
}

any_view staged_views::count(const any_view& view) {
  const any_view single = view.reshaped({1});
  const bool serves = single.element_size() == 8 && is_aligned(single);
  const any_view used = serves ? single.as(dtype::int64) : work_->reserve(dtype::int64, {1});
  // The low bytes of an integer come first.
  outputs_.at(size_++) = {single, used.field(0, single.format())};
  return used;
}

any_const_view staged_views::input(const any_const_view& view) {
  const auto overwrites = [&](const std::optional<stand_in>& output) {
    return output && work_->overlap(view, output->used);
  };
  if (!has_unaligned_numbers(view) && std::ranges::none_of(outputs_, overwrites)) return view;
  const any_const_view distinct = without_repeats(view);
  const any_view block = work_->reserve(distinct, view.format());
  work_->copy(distinct, block);
  return repeated_like(block, view);
}

void staged_views::write_back() const {
  for (const std::optional<stand_in>& output : outputs_) {
    if (output) work_->copy(output->used, output->original);
  }
}

}  // namespace stridewise::detail
