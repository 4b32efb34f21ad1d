#pragma once

#include "npy/buffer.hpp"
#include "npy/temporary.hpp"

#include <filesystem>
#include <functional>
#include <memory>

namespace stridewise::npy {

/// Returns the next so many elements of a sequence.
using source = std::function<buffer(index_t)>;
/// Takes the next elements of a sequence.
using sink = std::function<void(const buffer&)>;

/// Elements of one size in a file that has no name, and is gone with the last copy of this object.
/// Failures throw an `error` that names the folder.
class scratch_file {
 public:
  scratch_file(const std::filesystem::path& folder, index_t element_size);

  /// In elements, as are all positions and counts.
  index_t size() const { return size_; }
  index_t element_size() const { return element_size_; }

  void write(index_t position, const std::byte* from, index_t count);
  void append(const buffer& from) { write(size_, from.data(), from.size() / element_size_); }
  void read(index_t position, std::byte* to, index_t count) const;
  /// Reads the `size` bytes that start `offset` bytes into an element.
  void read_member(index_t position, index_t offset, std::byte* to, index_t size) const;
  source from_start() const;

 private:
  std::filesystem::path label_;
  std::shared_ptr<temporary> file_;
  index_t element_size_;
  index_t size_ = 0;
};

}  // namespace stridewise::npy
