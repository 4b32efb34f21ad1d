#pragma once

#include "npy/replacement.hpp"
#include "npy/system.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace stridewise::npy {

/// A file that appears whole or not at all, by way of a `replacement`, unless it is of a kind that
/// `folder_of_output` says is written directly.
class output_file {
 public:
  explicit output_file(const std::filesystem::path& path);

  void write(const void* from, index_t size);
  void write(std::string_view bytes) { write(bytes.data(), std::ssize(bytes)); }
  /// Takes all of the steps below.
  void finish();

  // Files that belong together each take one step before any takes the next.

  /// Ends the writing.
  void close();
  /// Leaves nothing for `commit` but to rename.
  void prepare();
  void commit();
  /// Waits until the rename is on the disk.
  void settle();

 private:
  std::unique_ptr<replacement> replacement_;
  open_file file_;
};

struct pending_output {
  std::filesystem::path path;
  std::function<void(output_file&)> write;
};

/// Writes one file after another, and none appears until all are written. Throws an `error` that
/// starts with a path.
void write_together(const std::vector<pending_output>& files);

/// Throws now whatever can be known to stop an `output_file` at `path`, and changes nothing. The
/// `error` starts with the path.
void rehearse_output(const std::filesystem::path& path);

}  // namespace stridewise::npy
