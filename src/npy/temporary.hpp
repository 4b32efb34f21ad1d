#pragma once

#include "npy/passing_name.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <memory>

namespace stridewise::npy {

/// Keeps a new file from outliving the process, unless it is given a lasting name.
///
/// Where the file system allows it the file has no name, so not even a kill leaves it behind. Once
/// it has one, that is a `passing_name`.
class temporary {
 public:
  /// By default only its owner can open it, whatever the umask and the folder's default ACL. Throws
  /// `error`, as do the other members.
  explicit temporary(std::filesystem::path folder, mode_t mode = S_IRUSR | S_IWUSR);
  temporary(const temporary&) = delete;
  temporary& operator=(const temporary&) = delete;
  ~temporary();

  /// Open for reading and writing.
  int descriptor() const { return descriptor_; }
  bool has_name() const { return name_ != nullptr; }
  /// Gives it a hidden name, if it has none.
  const std::filesystem::path& name();
  /// Takes any name away for good.
  void forget_name() noexcept { name_.reset(); }
  /// Replaces whatever is at `target`, which is in the same folder.
  void move_to(const std::filesystem::path& target);

 private:
  template <class Create>
  void take_name(const Create& create);

  std::filesystem::path folder_;
  std::unique_ptr<passing_name> name_;
  int descriptor_ = -1;
};

}  // namespace stridewise::npy
