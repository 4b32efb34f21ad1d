#pragma once

#include <stridewise/config.hpp>

#include <cstdint>

namespace stridewise::detail {

/// What a device found wrong in the data of a job, kept for the next `queue::wait`.
struct fault {
  enum cause : std::uint8_t { none, bad_index, bad_offset };

  cause kind = none;
  bool is_signed = false;
  index_t value = 0;   ///< The bits of the index or offset.
  index_t extent = 0;  ///< Of the axis that it points into.

  index_t position = 0;  ///< Of an offset, among the offsets.
  index_t previous = 0;  ///< The offset before it.
};

/// Throws the `index_error` that describes a fault, if there is one.
void report(const fault& found);

}  // namespace stridewise::detail
