#pragma once

#include "npy/buffer.hpp"
#include "npy/header.hpp"
#include "npy/output_file.hpp"

#include <stridewise/any_view.hpp>

#include <cstddef>
#include <filesystem>

namespace stridewise::npy {

/// The header's shape, type and order of elements, in `data_bytes(head)` bytes on any device.
any_view view_in(const header& head, stridewise::view<std::byte> bytes);

/// The content of a `.npy` file. Numbers are held in this machine's byte order, and records as
/// they are in the file.
class contents {
 public:
  /// The elements are uninitialised.
  explicit contents(header head);
  /// From elements in the byte order that `head` states.
  contents(header head, buffer data);

  /// Throws an `error` that starts with the path.
  static contents load(const std::filesystem::path& path);

  /// Writes the file whole or not at all. Throws an `error` that starts with the path.
  void save(const std::filesystem::path& path) const;
  void write(output_file& file) const;
  /// For `write_together`. It refers to this object.
  pending_output bound_for(const std::filesystem::path& path) const;
  /// Gives up the elements, in the byte order that the header states.
  buffer release() &&;

  const header& head() const { return head_; }
  any_view view() const { return view_in(head_, stridewise::view{data_.data(), data_.size()}); }
  index_t size_in_bytes() const { return data_.size(); }

 private:
  header head_;
  buffer data_;
};

}  // namespace stridewise::npy
