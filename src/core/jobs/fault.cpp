#include "core/jobs/fault.hpp"

#include <stridewise/detail/require.hpp>

#include <string>
#include <string_view>

namespace stridewise::detail {

call_name::call_name(const char* name) { std::string_view{name}.copy(text, sizeof(text) - 1); }

void report(const fault_report& what) {
  const fault& found = what.found;
  if (found.kind == fault::none) return;
  const char* const call = what.call.text;
  const std::string value = found.is_signed
                                ? std::to_string(found.value)
                                : std::to_string(static_cast<std::uint64_t>(found.value));
  if (found.kind == fault::bad_index) {
    throw index_error(message(call, ": indices holds ", value,
                              ", which is out of range for an axis of extent ", found.extent));
  }
  throw index_error(message(call, ": segments[", found.position, "] is ", value,
                            ", but must be from ", found.previous,
                            found.position > 0 ? " (the offset before it)" : "", " to ",
                            found.extent, " (the number of keys)"));
}

}  // namespace stridewise::detail
