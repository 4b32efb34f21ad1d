#pragma once

#include "npy/file.hpp"

#include <stridewise/dtype.hpp>

#include <string>
#include <vector>

namespace stridewise::npy {

/// What the start of a `.npy` file says of the data after it.
struct header {
  dtype type = dtype::uint8;
  /// Whether the file's byte order is the opposite of this machine's.
  bool swapped = false;
  /// For `dtype::time64`: NumPy's name for it, such as "M8[ns]".
  std::string time_type{};
  bool fortran_order = false;
  std::vector<index_t> shape{};
};

/// Reads versions 1 to 3. Throws `error` for any other file, and for types that have no `dtype`.
header read_header(input_file& file);

void write_header(output_file& file, const header& head);

}  // namespace stridewise::npy
