#pragma once

#include "npy/element.hpp"
#include "npy/file.hpp"

#include <string_view>
#include <vector>

namespace stridewise::npy {

inline constexpr std::string_view magic = "\x93NUMPY";

/// What the start of a `.npy` file says of the data after it.
struct header : element {
  std::vector<index_t> shape{};
  bool fortran_order = false;
  /// Whether `descr` is in UTF-8, as in version 3, or in Latin-1.
  bool utf8 = false;
};

/// Reads versions 1 to 3. Throws `error` for any other file, and unless the elements are numbers,
/// dates or records.
header read_header(input_file& file);

/// Returns its length in bytes.
index_t write_header(output_file& file, const header& head);

}  // namespace stridewise::npy
