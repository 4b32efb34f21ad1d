#pragma once

#include <stridewise/config.hpp>

#include <cstdint>

namespace stridewise::detail {

/// The name of a public call, in a form that a device can copy and print.
struct call_name {
  char text[24]{};

  call_name() = default;
  call_name(const char* name);
};

/// What a device found wrong in the data of a job. A GPU keeps the first until the host looks.
struct fault {
  enum cause : std::uint8_t { none, bad_index, bad_offset };

  cause kind = none;
  bool is_signed = false;
  index_t value = 0;   ///< The bits of the index or offset.
  index_t extent = 0;  ///< Of the axis that it points into.

  index_t position = 0;  ///< Of an offset, among the offsets.
  index_t previous = 0;  ///< The offset before it.
};

/// A fault, and the call whose job found it.
struct fault_report {
  fault found;
  call_name call;
};

/// Throws the `index_error` that describes a fault, if there is one.
void report(const fault_report& what);

}  // namespace stridewise::detail
