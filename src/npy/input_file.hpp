#pragma once

#include "npy/system.hpp"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace stridewise::npy {

/// A file or a pipe, read from start to end.
class input_file {
 public:
  /// Fills a range, and returns how many bytes it had: fewer only at the end.
  using stream = std::function<index_t(char*, index_t)>;

  explicit input_file(const std::filesystem::path& path);
  /// It counts as a pipe.
  explicit input_file(stream bytes) : stream_(std::move(bytes)) {}

  /// The next bytes, which are left to be read. There are fewer than `size` only at the end.
  std::string peek(index_t size);

  /// Returns fewer than `size` only at the end.
  index_t read(void* to, index_t size);
  /// Passes over bytes. Returns fewer than `size` only at the end.
  index_t skip(index_t size);
  /// Reads a byte, if there is one.
  bool at_end();

  /// The bytes not yet read, unless this is a pipe.
  std::optional<index_t> remaining() const;
  /// The same if they are known to be fewer than `size`. It looks a little way into a pipe, so that
  /// a short one is found out before anything is prepared for its data.
  std::optional<index_t> fewer_than(index_t size);

 private:
  /// One of these is present.
  open_file file_;
  stream stream_;
  /// Taken from a pipe, but not yet read.
  std::string ahead_;
};

}  // namespace stridewise::npy
