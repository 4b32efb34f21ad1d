#pragma once

#include <stridewise/config.hpp>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>

// Failures throw `error`, with the system's reason.

namespace stridewise::npy {

struct file_closer {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

/// A file or a pipe, read from start to end.
class input_file {
 public:
  explicit input_file(const std::filesystem::path& path);

  /// Returns fewer than `size` only at the end.
  index_t read(void* to, index_t size);
  /// The bytes not yet read, if that can be known.
  std::optional<index_t> remaining() const;

 private:
  std::unique_ptr<std::FILE, file_closer> file_;
};

/// A file that appears whole or not at all: bytes go to a temporary one until `commit`. A pipe, a
/// device or standard output is written directly.
class output_file {
 public:
  explicit output_file(const std::filesystem::path& path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file();

  void write(const void* from, index_t size);
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, file_closer> file_;
};

}  // namespace stridewise::npy
