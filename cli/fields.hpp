#pragma once

#include "npy/npy.hpp"

#include <string>

namespace stridewise::cli {

/// Names the fields of a record that can be keys, for a message.
std::string describe_key_fields(const npy::element& record);

/// A copy of one field of the records in the file at `path`. `name` is a name or a title, with dots
/// between the levels. Throws `usage_error` unless there is such a field and it can be a key.
npy::contents extract_key(const npy::contents& records, const std::string& path,
                          const std::string& name);

}  // namespace stridewise::cli
