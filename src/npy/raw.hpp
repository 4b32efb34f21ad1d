#pragma once

#include "npy/reader.hpp"

#include <filesystem>
#include <functional>
#include <memory>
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

/// From the start of the first element to the end of the last, or 0 if there is no shape. Throws
/// `error` if no file could be so long.
index_t bytes_spanned(const raw_layout& layout);

/// A pipe with no shape must be read to its end before anything is known. This says where it waits.
struct waiting_room {
  index_t memory_bytes;
  /// For what is longer.
  std::function<std::filesystem::path()> folder;
};

/// Gives only the elements, not the bytes between them.
std::unique_ptr<reader> open_raw(const std::filesystem::path& path, input_file opened,
                                 const raw_layout& layout, const waiting_room& room);

}  // namespace stridewise::npy
