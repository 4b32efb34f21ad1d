#pragma once

#include "file_sort/ordering.hpp"
#include "file_sort/resources.hpp"
#include "npy/reader.hpp"

#include <stridewise/device.hpp>

#include <filesystem>
#include <optional>

namespace stridewise::file_sort {

struct unique_task {
  npy::reader* input;
  /// Each element of the input, or a field of it.
  key_field key;
  std::filesystem::path output;
  /// Where to write how often each distinct key occurs.
  std::optional<std::filesystem::path> counts;
};

/// Writes the distinct keys in ascending order. Of keys that tie, the first in row-major order
/// stands for all. It works in pieces if they do not fit in memory, and no output appears until all
/// are written.
void unique(device where, const unique_task& files, const resources& means);

}  // namespace stridewise::file_sort
