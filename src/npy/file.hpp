#pragma once

#include "npy/temporary.hpp"

#include <stridewise/config.hpp>
#include <stridewise/error.hpp>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>

// Failures throw `error`, with the system's reason.

namespace stridewise::npy {

/// Gives the reason that `errno` holds.
[[noreturn]] void fail(const char* doing);

/// Each moves all of its bytes, wherever the descriptor stands.
void read_at(int descriptor, index_t offset, void* to, index_t size);
void write_at(int descriptor, index_t offset, const void* from, index_t size);

struct file_closer {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

/// A file or a pipe, read from start to end.
class input_file {
 public:
  explicit input_file(const std::filesystem::path& path);

  /// Returns fewer than `size` only at the end.
  index_t read(void* to, index_t size);
  /// Passes over bytes. Returns fewer than `size` only at the end.
  index_t skip(index_t size);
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

  void write(const void* from, index_t size);
  /// Ends the writing, so that all that is left for `commit` is to rename.
  void close();
  /// A path through which other processes may add to a file that is not written directly.
  const std::filesystem::path& temporary_name() { return temporary_->name(); }
  void commit();

 private:
  std::filesystem::path target_;
  std::unique_ptr<temporary> temporary_;
  std::unique_ptr<std::FILE, file_closer> file_;
};

/// Writes into a file that exists, and waits for the disk.
void write_into(const std::filesystem::path& path, index_t offset, const void* from, index_t size);

/// The folder in which an `output_file` at `path` will appear, unless it is written directly.
std::optional<std::filesystem::path> folder_of_output(const std::filesystem::path& path);

/// Whether writing to one would overwrite the other, whether or not it exists yet.
bool same_file(const std::filesystem::path& one, const std::filesystem::path& other);

/// Calls `work`, and puts the path before the message of any `error` that it throws.
template <class Function>
auto naming(const std::filesystem::path& path, Function work) {
  try {
    return work();
  } catch (const error& problem) {
    throw error(path.string() + ": " + problem.what());
  }
}

}  // namespace stridewise::npy
