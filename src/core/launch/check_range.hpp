#pragma once

#include <stridewise/detail/launch.hpp>

#include <string>

namespace stridewise::detail {

/// As `check`, with a kernel's limits. A message ends with the `device`'s id, unless that is empty.
nd_range check_range(const nd_range& range, const device_limits& limits,
                     const kernel_limits& kernel, const std::string& device);

}  // namespace stridewise::detail
