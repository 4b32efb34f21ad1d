#pragma once

#include <stridewise/device.hpp>
#include <stridewise/nd_range.hpp>

namespace stridewise::detail::opencl {

/// A range of two dimensions, in groups of 1 x `group`, that has at least `size` work-items and few
/// more.
nd_range folded(index_t size, index_t group, const device_limits& limits);

}  // namespace stridewise::detail::opencl
