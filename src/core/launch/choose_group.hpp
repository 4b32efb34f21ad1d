#pragma once

#include <stridewise/device.hpp>
#include <stridewise/nd_range.hpp>

#include <vector>

namespace stridewise::detail {

/// The work-items in a group of these extents. It stops at the greatest `index_t`.
index_t group_size(const std::vector<index_t>& group);

/// A good group of at most `max_size` work-items. If any group suits the limits, so does this one.
std::vector<index_t> choose_group(const nd_range& range, const device_limits& limits,
                                  index_t max_size);

}  // namespace stridewise::detail
