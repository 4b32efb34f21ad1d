#pragma once

#include <span>
#include <string>
#include <string_view>

namespace stridewise::detail::opencl {

/// A file of OpenCL C, under the name by which it is included.
struct source_file {
  std::string_view name;
  std::string_view text;
};

/// Defined in a file that the build writes.
std::span<const source_file> embedded_files();

/// Puts `stridewise.clh` first, and each other embedded file in the place of the first line that
/// includes it. A compiler's messages keep their line numbers, and call the source `name`.
std::string with_embedded_files(std::string_view name, std::string_view source);

}  // namespace stridewise::detail::opencl
