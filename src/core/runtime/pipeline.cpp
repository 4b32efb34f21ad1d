#include "core/runtime/pipeline.hpp"

#include "core/layout/derived_views.hpp"
#include "core/layout/queries.hpp"
#include "core/runtime/overlap.hpp"

#include <algorithm>
#include <array>

namespace stridewise::detail {

address pipeline::take(index_t count, index_t element_size) {
  const index_t offset = parts_.add(count, element_size);
  if (rehearsing()) *most_ = std::max(*most_, parts_.bytes());
  return scratch_ + offset;
}

any_view pipeline::reserve(const any_const_view& model, element_format format, int innermost) {
  return dense_like(model, take(model.size(), format.size()), format, innermost);
}

any_view pipeline::reserve(element_format format, std::initializer_list<index_t> extents) {
  any_layout layout =
      any_layout::dense({}, format.size(), static_cast<int>(extents.size()), extents.begin());
  layout.origin = take(layout.size(), format.size());
  return {layout, format};
}

any_const_view pipeline::aligned(const any_const_view& view) {
  if (is_aligned(view)) return view;
  const any_const_view distinct = without_repeats(view);
  const any_view block = reserve(distinct, view.format());
  copy(distinct, block);
  return repeated_like(block, view);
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
  if (!rehearsing() && !to.empty() && !coincide(from, to)) submit(make_copy_job(from, to));
}

void pipeline::fill(const any_view& to, std::int64_t value) const {
  if (rehearsing() || to.empty()) return;
  alignas(fill_job::widest_word) std::array<std::byte, fill_job::widest_word> pattern{};
  for (index_t at = 0; value != 0 && at < fill_job::widest_word; at += to.element_size()) {
    with_unsigned(to.element_size(),
                  [&]<class Bits>(Bits) { store_bytes(&pattern[at], static_cast<Bits>(value)); });
  }
  submit(make_fill_job(pattern.data(), to));
}

void pipeline::gather(const any_const_view& from, const any_const_view& indices, const any_view& to,
                      int axis) const {
  if (to.empty()) return;
  pipeline own = *this;
  const any_view target =
      overlap(from, to) || overlap(indices, to) ? own.reserve(to, to.format()) : to;
  if (rehearsing()) return;
  submit(make_gather_job(from, indices, target, axis));
  copy(target, to);
}

}  // namespace stridewise::detail
