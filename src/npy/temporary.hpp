#pragma once

#include <filesystem>

namespace stridewise::npy {

/// Keeps a new file from outliving the process, unless it is given a lasting name.
///
/// Where the file system allows it the file has no name, so not even a kill leaves it behind. Once
/// it has one, that is removed by the destructor, and by the signals that ask a process to end.
class temporary {
 public:
  /// Throws `error`, as do the other members.
  explicit temporary(std::filesystem::path folder);
  temporary(const temporary&) = delete;
  temporary& operator=(const temporary&) = delete;
  ~temporary();

  /// Open for reading and writing.
  int descriptor() const { return descriptor_; }
  /// Gives it a hidden name, if it has none.
  const std::filesystem::path& name();
  /// Takes any name away for good.
  void forget_name() noexcept;
  /// Replaces whatever is at `target`, which is in the same folder.
  void move_to(const std::filesystem::path& target);

 private:
  template <class Create>
  void take_name(const Create& create);
  void stop_watching() noexcept;

  std::filesystem::path folder_;
  std::filesystem::path name_;
  int descriptor_ = -1;
};

}  // namespace stridewise::npy
