#pragma once

#include "npy/contents.hpp"

#include <filesystem>

namespace stridewise::npy {

/// Gives the elements of a file in the order, and the byte order, in which they lie there.
/// Failures throw an `error` that starts with the path.
class reader {
 public:
  reader(const reader&) = delete;
  reader& operator=(const reader&) = delete;
  virtual ~reader() = default;

  const header& head() const { return head_; }

  /// With the last elements, it checks that the file ends where it should.
  buffer read(index_t count);
  contents read_all() { return {head_, read(count_of(head_))}; }

 protected:
  /// Nothing has been read from `file`. `path` only names it.
  reader(std::filesystem::path path, input_file file);

  /// Reads from `position` on, where `file` stands.
  virtual buffer read_next(index_t count) = 0;
  virtual void check_end() = 0;

  const std::filesystem::path& path() const { return path_; }
  input_file& file() { return file_; }
  index_t position() const { return position_; }
  void describe(header head) { head_ = std::move(head); }
  void advance(index_t count) { position_ += count; }

 private:
  std::filesystem::path path_;
  input_file file_;
  header head_;
  index_t position_ = 0;
};

/// Throws an `error` that starts with the path.
input_file open_for_reading(const std::filesystem::path& path);

class npy_reader final : public reader {
 public:
  explicit npy_reader(const std::filesystem::path& path);
  /// `as_bfloat16` is as for `read_header`.
  npy_reader(const std::filesystem::path& path, input_file opened, bool as_bfloat16 = false);

  /// Passes over elements.
  void skip(index_t count);

 private:
  buffer read_next(index_t count) override;
  void check_end() override;
  [[noreturn]] void truncated(index_t found) const;
};

}  // namespace stridewise::npy
