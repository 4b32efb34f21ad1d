#include "core/runtime/overlap.hpp"

#include "core/layout/derived_views.hpp"
#include "core/layout/queries.hpp"
#include "core/runtime/backend.hpp"
#include "core/runtime/platform.hpp"

#include <stridewise/overlap.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace stridewise::detail {
namespace {

/// Decides whether a sum of bounded multiples of strides can land in an interval.
class stride_sum {
 public:
  stride_sum(index_t low, index_t high) : low_(low), high_(high) {}

  /// Adds `stride` times any integer from `least` to `most`.
  void add(index_t stride, index_t least, index_t most) {
    const index_t smallest = stride * (stride < 0 ? most : least);
    low_ -= smallest;
    high_ -= smallest;
    if (stride == 0 || least == most) return;
    term* const end = terms_.data() + count_;
    term* const same = std::ranges::find(terms_.data(), end, std::abs(stride), &term::stride);
    if (same == end) terms_[count_++] = {.stride = std::abs(stride)};
    same->most += most - least;
  }

  bool can_land() {
    std::ranges::sort(terms_.data(), terms_.data() + count_, std::greater{}, &term::stride);
    for (int i = count_ - 1; i > 0; --i) absorb_multiples(i);
    for (int i = count_ - 1; i >= 0; --i) {
      terms_[i].reach = terms_[i + 1].reach + terms_[i].stride * terms_[i].most;
      terms_[i].divisor = std::gcd(terms_[i + 1].divisor, terms_[i].stride);
    }
    return search(0, low_, high_);
  }

 private:
  struct term {
    index_t stride = 0;
    index_t most = 0;
    index_t reach = 0;    ///< The largest sum of this term and those after it.
    index_t divisor = 0;  ///< Divides every such sum.
  };

  /// A term that fills the gaps of a wider one stands for both, which spares the search a level.
  void absorb_multiples(int narrow) {
    term& own = terms_[narrow];
    for (int i = narrow - 1; i >= 0; --i) {
      const index_t ratio = terms_[i].stride / own.stride;
      if (terms_[i].stride % own.stride != 0 || own.most < ratio - 1) continue;
      own.most += ratio * std::exchange(terms_[i].most, 0);
    }
  }

  bool search(int first, index_t low, index_t high) {
    const term& own = terms_[first];
    low = std::max<index_t>(low, 0);
    high = std::min(high, own.reach);
    if (low > high) return false;
    if (first == count_ || --steps_left_ < 0) return true;
    if (high / own.divisor * own.divisor < low) return false;
    const index_t rest = terms_[first + 1].reach;
    for (index_t n = std::min(own.most, high / own.stride); n >= 0 && n * own.stride + rest >= low;
         --n) {
      if (search(first + 1, low - n * own.stride, high - n * own.stride)) return true;
    }
    return false;
  }

  std::array<term, 2 * max_rank + 1> terms_{};
  int count_ = 0;
  index_t low_;
  index_t high_;
  int steps_left_ = 1 << 20;
};

bool lies_in_a_value(const any_const_view& keys, const any_view& values) {
  // Of the trailing axes, keep the one position that could hold the key.
  const any_view holder = fold_trailing_axes(values, keys.rank());
  if (holder.rank() == keys.rank()) return lies_inside(keys, holder);
  for (index_t i = 0; i < holder.extent(keys.rank()); ++i) {
    if (lies_in_a_value(keys, holder.at(keys.rank(), i))) return true;
  }
  return false;
}

/// As `distance`, and also between buffers that stand for the same host memory. A driver may work
/// on a copy of that for each, so such views can overlap, but never coincide.
std::optional<index_t> distance_through_host(address from, address to) {
  const platform* const opencl = find_platform(device_kind::opencl);
  if (opencl == nullptr || from.base == to.base) return distance(from, to);
  return distance(opencl->host_alias(from), opencl->host_alias(to));
}

}  // namespace

std::optional<index_t> distance(address from, address to) {
  const bool in_buffer = from.kind == memory_kind::opencl || to.kind == memory_kind::opencl;
  if (in_buffer && from.base != to.base) return {};
  index_t gap = 0;
  if (__builtin_sub_overflow(to.bits(), from.bits(), &gap)) return {};
  if (magnitude(gap) > std::uint64_t{1} << 61) return {};
  return gap;
}

bool overlap(const any_const_view& a, const any_const_view& b) {
  if (a.empty() || b.empty()) return false;
  const auto gap = distance_through_host(layout_of(a).origin, layout_of(b).origin);
  if (!gap) return false;
  stride_sum a_minus_b{*gap - a.element_size() + 1, *gap + b.element_size() - 1};
  for (int d = 0; d < a.rank(); ++d) a_minus_b.add(a.byte_stride(d), 0, a.extent(d) - 1);
  for (int d = 0; d < b.rank(); ++d) a_minus_b.add(b.byte_stride(d), 1 - b.extent(d), 0);
  return a_minus_b.can_land();
}

bool overlaps_itself(const any_const_view& view) {
  if (view.empty()) return false;
  // Two elements differ first along some axis, and then by anything along those after it.
  for (int first = 0; first < view.rank(); ++first) {
    if (view.extent(first) == 1) continue;
    stride_sum difference{1 - view.element_size(), view.element_size() - 1};
    difference.add(view.byte_stride(first), 1, view.extent(first) - 1);
    for (int d = first + 1; d < view.rank(); ++d) {
      difference.add(view.byte_stride(d), 1 - view.extent(d), view.extent(d) - 1);
    }
    if (difference.can_land()) return true;
  }
  return false;
}

bool lies_inside(const any_const_view& part, const any_const_view& whole) {
  for (int d = 0; d < part.rank(); ++d) {
    if (part.extent(d) > 1 && part.byte_stride(d) != whole.byte_stride(d)) return false;
  }
  const std::optional<index_t> offset = distance(layout_of(whole).origin, layout_of(part).origin);
  return offset && 0 <= *offset && *offset + part.element_size() <= whole.element_size();
}

}  // namespace stridewise::detail

namespace stridewise {

bool overlaps(const any_const_view& a, const any_const_view& b) {
  if (a.empty() || b.empty()) return false;
  return !detail::fits_address_space(a) || !detail::fits_address_space(b) || detail::overlap(a, b);
}

bool elements_overlap(const any_const_view& view) {
  return !view.empty() && (!detail::fits_address_space(view) || detail::overlaps_itself(view));
}

bool keys_lie_inside(const any_const_view& keys, const any_const_view& values) {
  const detail::any_layout& whole = detail::layout_of(values);
  return detail::begins_with(whole, detail::layout_of(keys)) && !values.empty() &&
         !elements_overlap(values) && detail::lies_in_a_value(keys, {whole, values.format()});
}

}  // namespace stridewise
