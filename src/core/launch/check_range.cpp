#include "core/launch/check_range.hpp"

#include "core/runtime/checks.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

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

/// "32 x 32 x 2".
std::string times(const extents& factors) {
  std::string text;
  for (const index_t factor : factors) text += message(text.empty() ? "" : " x ", factor);
  return text;
}

/// Stops at the greatest `index_t`.
index_t product(const extents& factors) {
  index_t result = 1;
  for (const index_t factor : factors)
    result = result > INT64_MAX / factor ? INT64_MAX : result * factor;
  return result;
}

/// The greatest multiple of `unit` in [`least`, `most`] that divides `n`, or 0.
index_t greatest_divisor(index_t n, index_t unit, index_t least, index_t most) {
  if (n % unit != 0) return 0;
  for (index_t divisor = std::min(most, n) / unit * unit; divisor >= least; divisor -= unit) {
    if (n % divisor == 0) return divisor;
  }
  return 0;
}

/// If any group suits the limits, so does this one.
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
          std::min(limits.max_group_extent[last - d], size / (product(group) / group[d]));
      index_t extent = d == last ? greatest_divisor(global[d], simd_width, group[d], most) : 0;
      if (extent < poor_group_size) {
        extent = greatest_divisor(global[d], 1, group[d], most);
      }
      group[d] = std::max(group[d], extent);
    }
  };
  grow_to(std::min(good_group_size, max_size));
  if (product(group) < poor_group_size) grow_to(max_size);
  return group;
}

}  // namespace

nd_range check_range(const nd_range& range, const device_limits& limits,
                     const kernel_limits& kernel, const std::string& device) {
  const auto within = [&](index_t asked, index_t limit, auto describe) {
    if (asked <= limit) return;
    throw limit_error(
        message("launch: ", describe(), " ", limit, device.empty() ? "" : " on ", device));
  };
  const int rank = range.rank();
  const index_t dimensions =
      std::min<index_t>(limits.max_dimensions, std::ssize(limits.max_group_extent));
  within(rank, dimensions,
         [&] { return message("a range of ", rank, " dimensions exceeds max_dimensions"); });

  const extents global = range.global();
  const bool chosen = range.group().empty();
  const extents group =
      chosen ? choose_group(range, limits, std::min(limits.max_group_size, kernel.max_group_size))
             : range.group();
  for (int d = 0; d < rank; ++d) {
    within(group[d], limits.max_group_extent[rank - 1 - d], [&] {
      return message("extent ", group[d], " in a group of ", times(group),
                     " exceeds max_group_extent[", rank - 1 - d, "]");
    });
  }
  const auto size_exceeds = [&](const char* limit) {
    const std::string total =
        rank == 1 || product(group) == INT64_MAX ? "" : message(" = ", product(group));
    return message("a group of ", times(group), total, " work-items exceeds ", limit);
  };
  within(product(group), limits.max_group_size, [&] { return size_exceeds("max_group_size"); });
  within(product(group), kernel.max_group_size,
         [&] { return size_exceeds("the kernel's max_group_size"); });

  for (int d = 0; d < rank; ++d) {
    require(global[d] % group[d] == 0, "launch: a group extent of ", group[d],
            " does not divide the global extent ", global[d], "; nd_range::covering rounds it up");
    const index_t count = range.empty() ? 0 : global[d] / group[d];
    within(count, limits.max_group_count[rank - 1 - d], [&] {
      return message(global[d], " work-items in groups of ", group[d], " make ", count,
                     " groups, which exceeds max_group_count[", rank - 1 - d, "]");
    });
  }

  const index_t asked = range.local_memory_bytes();
  const index_t own = kernel.local_memory_bytes;
  within(std::min(asked, INT64_MAX - own) + own, limits.local_memory_bytes, [&] {
    return message("local memory of ", asked, " bytes",
                   own == 0 ? "" : message(" and the kernel's own ", own),
                   " exceeds local_memory_bytes");
  });
  return chosen ? nd_range{global, group}.with_local_memory(asked) : range;
}

const device_limits& limits_of(const queue& q) { return backend_of(q)->limits(); }

nd_range check_launch(const queue& q, const nd_range& range, const kernel_limits& kernel) {
  return check_range(range, limits_of(q), kernel, q.device().id());
}

void check_launch_argument(const queue& q, int position, address origin) {
  const std::string name = message("argument ", position);
  checker{"launch", *backend_of(q)}.input(
      {name.c_str(), {any_layout::blank(origin, 0), dtype::uint8}});
}

}  // namespace stridewise::detail

stridewise::nd_range stridewise::check(const nd_range& range, const device_limits& limits) {
  return detail::check_range(range, limits, {}, {});
}
