#pragma once

#include <filesystem>

namespace stridewise::npy {

/// The name of a file that must not outlive the process. It is removed by the destructor, and by
/// the signals that ask a process to end.
class passing_name {
 public:
  explicit passing_name(std::filesystem::path path);
  passing_name(const passing_name&) = delete;
  passing_name& operator=(const passing_name&) = delete;
  ~passing_name();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace stridewise::npy
