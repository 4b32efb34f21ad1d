#include "core/fault.hpp"

#include <stridewise/detail/require.hpp>

#include <string>

namespace stridewise::detail {

void report(const fault& found) {
  if (found.kind == fault::none) return;
  const std::string value = found.is_signed
                                ? std::to_string(found.value)
                                : std::to_string(static_cast<std::uint64_t>(found.value));
  if (found.kind == fault::bad_index) {
    throw index_error(message("take_along_axis: indices holds ", value,
                              ", which is out of range for an axis of extent ", found.extent));
  }
  throw index_error(message("segments[", found.position, "] is ", value, ", but must be from ",
                            found.previous, found.position > 0 ? " (the offset before it)" : "",
                            " to ", found.extent, " (the number of keys)"));
}

}  // namespace stridewise::detail
