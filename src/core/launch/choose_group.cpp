#include "core/launch/choose_group.hpp"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail {
namespace {

using extents = std::vector<index_t>;

/// A group of this size fills a GPU's processors well, whatever the kernel's use of registers.
constexpr index_t good_group_size = 256;
constexpr index_t poor_group_size = 64;
/// A multiple of this along x leaves no SIMD lane idle, and keeps accesses aligned.
constexpr index_t simd_width = 32;
/// No hardware has larger groups, so the search for one stops here even if the limits do not.
constexpr index_t largest_chosen_group = 1 << 16;

/// The greatest multiple of `unit` in [`least`, `most`] that divides `n`, or 0.
index_t greatest_divisor(index_t n, index_t unit, index_t least, index_t most) {
  if (n % unit != 0) return 0;
  for (index_t divisor = std::min(most, n) / unit * unit; divisor >= least; divisor -= unit) {
    if (n % divisor == 0) return divisor;
  }
  return 0;
}

}  // namespace

index_t group_size(const extents& group) {
  index_t result = 1;
  for (const index_t extent : group)
    result = result > INT64_MAX / extent ? INT64_MAX : result * extent;
  return result;
}

extents choose_group(const nd_range& range, const device_limits& limits, index_t max_size) {
  const int last = range.rank() - 1;
  const extents global = range.global();
  extents group(global.size(), 1);
  if (range.empty()) return group;
  max_size = std::min(max_size, largest_chosen_group);

  // First the least that keeps the number of groups within its limit.
  for (int d = 0; d <= last; ++d) {
    const index_t most = std::min(limits.max_group_extent[last - d], max_size);
    const index_t least =
        (global[d] - 1) / std::max<index_t>(limits.max_group_count[last - d], 1) + 1;
    for (index_t extent = least; extent <= most && group[d] < least; ++extent) {
      if (global[d] % extent == 0) group[d] = extent;
    }
  }

  const auto grow_to = [&](index_t size) {
    for (int d = last; d >= 0; --d) {
      const index_t most =
          std::min(limits.max_group_extent[last - d], size / (group_size(group) / group[d]));
      index_t extent = d == last ? greatest_divisor(global[d], simd_width, group[d], most) : 0;
      if (extent < poor_group_size) {
        extent = greatest_divisor(global[d], 1, group[d], most);
      }
      group[d] = std::max(group[d], extent);
    }
  };
  grow_to(std::min(good_group_size, max_size));
  if (group_size(group) < poor_group_size) grow_to(max_size);
  return group;
}

}  // namespace stridewise::detail
