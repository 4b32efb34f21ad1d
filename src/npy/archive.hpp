#pragma once

#include "npy/input_file.hpp"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace stridewise::npy {

/// Whether a file, of which nothing has been read, is a zip archive that `archive` could open.
bool is_archive(input_file& file);

/// A `.npz` file. Failures throw `error`, as does a build without minizip.
class archive {
 public:
  explicit archive(const std::filesystem::path& path);

  /// The names of its arrays, without ".npy", as `numpy.load` gives them.
  const std::vector<std::string>& arrays() const { return arrays_; }

  /// One of those, as if from a pipe: no size that the archive claims is believed, and the
  /// checksum is compared at the end. It is the only use of this archive.
  input_file open(const std::string& array) &&;

 private:
  std::shared_ptr<void> zip_;
  std::vector<std::string> arrays_;
};

}  // namespace stridewise::npy
