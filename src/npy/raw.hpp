#pragma once

#include "npy/npy.hpp"

#include <filesystem>
#include <optional>
#include <vector>

namespace stridewise::npy {

/// Where the numbers lie in a file that has no header.
struct raw_layout {
  element type;
  /// In C order. By default, one axis with every element up to the end of the file.
  std::optional<std::vector<index_t>> shape;
  /// With either of these the array is part of a larger file, whose other bytes are ignored.
  std::optional<index_t> offset;
  /// From the start of one element to the next: at least an element's size.
  std::optional<index_t> stride;
};

/// Keeps only the elements, not the bytes between them. Throws an `error` that starts with the
/// path.
contents load_raw(const std::filesystem::path& path, const raw_layout& layout);

}  // namespace stridewise::npy
