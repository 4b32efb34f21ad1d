#pragma once

#include "core/numbers/key_order.hpp"
#include "opencl/runtime/api.hpp"

namespace stridewise::detail::opencl {

static_assert(sizeof(long) == sizeof(cl_long));
using uchar = std::uint8_t;
using ushort = std::uint16_t;
using uint = std::uint32_t;
using ulong = std::uint64_t;

#include "opencl/kernels/arguments.clh"
#include "opencl/kernels/sample_sort/arguments.clh"
#include "opencl/kernels/select/arguments.clh"

inline order_masks masks_of(const key_order<std::uint64_t>& order) {
  return {order.negative_flip, order.flip, order.rotation,  order.mask, order.lowest,
          order.highest,       order.zero, order.twin_zero, order.shift};
}

}  // namespace stridewise::detail::opencl
