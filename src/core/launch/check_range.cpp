#include "core/launch/check_range.hpp"

#include "core/launch/choose_group.hpp"
#include "core/runtime/checks.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace stridewise::detail {
namespace {

using extents = std::vector<index_t>;

/// "32 x 32 x 2".
std::string times(const extents& factors) {
  std::string text;
  for (const index_t factor : factors) text += message(text.empty() ? "" : " x ", factor);
  return text;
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
        rank == 1 || group_size(group) == INT64_MAX ? "" : message(" = ", group_size(group));
    return message("a group of ", times(group), total, " work-items exceeds ", limit);
  };
  within(group_size(group), limits.max_group_size, [&] { return size_exceeds("max_group_size"); });
  within(group_size(group), kernel.max_group_size,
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
