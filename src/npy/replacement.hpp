#pragma once

#include "npy/temporary.hpp"

#include <dirent.h>

#include <filesystem>
#include <memory>

namespace stridewise::npy {

/// A private temporary file that is to take the place of a plain one, which need not exist. Once it
/// is written, its steps are `seal`, `commit` and `settle`. Failures throw `error`.
class replacement {
 public:
  /// A link at `path` keeps pointing at the file that it names.
  explicit replacement(const std::filesystem::path& path);

  temporary& file() { return file_; }

  /// Gives it the protection of the file that it replaces, or else that of any new file in its
  /// folder.
  void protect();
  /// Protects it, and waits until it is on the disk.
  void seal();
  /// Renames it.
  void commit() { file_.move_to(target_); }
  /// Waits until the rename is on the disk.
  void settle();

 private:
  struct folder_closer {
    void operator()(DIR* folder) const { closedir(folder); }
  };

  std::filesystem::path target_;
  temporary file_;
  std::unique_ptr<DIR, folder_closer> folder_;
};

}  // namespace stridewise::npy
