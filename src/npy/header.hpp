#pragma once

#include "npy/element.hpp"
#include "npy/input_file.hpp"

#include <string>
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
  /// Whether the file has no axes. Its element is then taken as a `shape` of {1}.
  bool is_scalar = false;
};

/// The bytes in all of a header's elements. Throws `error` for a shape that no view can have.
index_t data_bytes(const header& head);
inline index_t count_of(const header& head) { return data_bytes(head) / head.size; }

/// Reads versions 1 to 3. Throws `error` for any other file, and unless the elements are numbers,
/// dates, strings or records. With `as_bfloat16` they must be voids of 2 bytes, which is how NumPy
/// saves that type.
header read_header(input_file& file, bool as_bfloat16 = false);

/// The bytes with which a file starts, in the oldest version that will do.
std::string encode(const header& head);

}  // namespace stridewise::npy
