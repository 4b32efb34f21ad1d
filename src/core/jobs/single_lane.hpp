#pragma once

#include "core/numbers/unsigned.hpp"

#include <stridewise/any_view.hpp>

#include <cstddef>
#include <cstdint>

namespace stridewise::detail {

/// An argument of a job that has only one lane. Its numbers are aligned.
struct single_lane {
  address origin;
  index_t stride = 0;
  index_t length = 0;  ///< 0 if the argument is absent.
  index_t element_size = 0;

  STRIDEWISE_HOST_DEVICE bool present() const { return length > 0; }

  template <class T>
  STRIDEWISE_HOST_DEVICE T& at(index_t position) const {
    return *reinterpret_cast<T*>(origin.pointer() + position * stride);
  }

  /// For integers of 4 or 8 bytes.
  STRIDEWISE_HOST_DEVICE void put(index_t position, index_t value) const {
    if (element_size == 8) {
      at<std::int64_t>(position) = value;
    } else {
      at<std::uint32_t>(position) = static_cast<std::uint32_t>(value);
    }
  }
};

/// Along axis 0.
inline single_lane lane_of(const any_const_view& view) {
  return {layout_of(view).origin, view.extent(0) > 1 ? view.byte_stride(0) : 0, view.extent(0),
          view.element_size()};
}

}  // namespace stridewise::detail
