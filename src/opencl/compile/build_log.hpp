#pragma once

#include <string>

namespace stridewise::detail::opencl {

/// Some compilers ignore `#line` in their messages. This applies the directives of `source`, the
/// result of `with_embedded_files`, to such a log.
std::string with_original_lines(std::string log, const std::string& source);

}  // namespace stridewise::detail::opencl
