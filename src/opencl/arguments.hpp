#pragma once

#include "core/jobs/indexed_axis.hpp"
#include "core/jobs/segment_offsets.hpp"
#include "core/jobs/single_lane.hpp"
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

inline lane_shape shape_of(const single_lane& lane) {
  return {lane.stride, lane.length, static_cast<int>(lane.element_size)};
}

inline index_axis axis_of(const indexed_axis& axis) {
  return {axis.extent, axis.stride, axis.wrap, {static_cast<int>(axis.index_size), axis.is_signed}};
}

inline integer_type type_of(const segment_offsets& offsets) {
  return {static_cast<int>(offsets.offset_size), offsets.is_signed};
}

}  // namespace stridewise::detail::opencl
