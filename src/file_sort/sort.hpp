#pragma once

#include "file_sort/in_memory.hpp"
#include "npy/reader.hpp"

#include <filesystem>
#include <functional>
#include <optional>

namespace stridewise::file_sort {

/// How far a sort in pieces has come.
struct progress {
  index_t elements = 0;
  index_t read = 0;
  index_t written = 0;
  /// Written to temporary files.
  index_t spilled_bytes = 0;
};

struct task {
  npy::reader* input;
  /// Counted from 0.
  int axis = 0;
  /// Of segments, or null.
  npy::reader* offsets = nullptr;
  std::filesystem::path output;

  /// The most memory to use, on the host and on the device each.
  std::optional<index_t> cap;
  std::function<std::filesystem::path()> temporary_folder;
  std::function<void(const progress&)> report;
};

/// Writes the output whole or not at all. It works in pieces if the input does not fit in memory.
/// Throws `index_error` for a bad offset, and `argument_error` if the options do not suit the keys.
void sort(const in_memory& method, const task& files);

}  // namespace stridewise::file_sort
