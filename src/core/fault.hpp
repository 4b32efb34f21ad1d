#pragma once

#include <stridewise/config.hpp>

namespace stridewise::detail {

/// What a device found wrong in the data of a job, kept for the next `queue::wait`.
struct fault {
  index_t index = 0;   ///< The bits of an index that is out of range.
  index_t extent = 0;  ///< Of the axis that it indexes; 0 if there is no fault.
  bool is_signed = false;
};

}  // namespace stridewise::detail
