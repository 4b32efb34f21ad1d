#pragma once

#include "file_sort/in_memory.hpp"
#include "file_sort/resources.hpp"
#include "npy/reader.hpp"

#include <filesystem>

namespace stridewise::file_sort {

struct task {
  npy::reader* input;
  /// Counted from 0.
  int axis = 0;
  /// Of segments, or null.
  npy::reader* offsets = nullptr;
  std::filesystem::path output;
};

/// Writes the output whole or not at all. It works in pieces if the input does not fit in memory.
/// Throws `index_error` for a bad offset, and `argument_error` if the options do not suit the keys.
void sort(const in_memory& method, const task& files, const resources& means);

}  // namespace stridewise::file_sort
