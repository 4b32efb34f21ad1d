#pragma once

#include "npy/header.hpp"

#include <stridewise/any_view.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>

namespace stridewise::npy {

/// The content of a `.npy` file, held in this machine's byte order.
class contents {
 public:
  /// The elements are uninitialised.
  explicit contents(header head);

  /// Throws an `error` that starts with the path.
  static contents load(const std::filesystem::path& path);

  /// Writes the file whole or not at all. Throws an `error` that starts with the path.
  void save(const std::filesystem::path& path) const;

  const header& head() const { return head_; }
  any_view view() const { return view_at(data_.get()); }
  /// The same shape, type and order of elements, in other memory.
  any_view view_at(void* memory) const;
  index_t size_in_bytes() const { return size_in_bytes_; }

 private:
  struct releaser {
    void operator()(std::byte* memory) const;
  };

  contents(header head, input_file& file);
  void reserve(index_t size);

  header head_;
  index_t size_in_bytes_;
  std::unique_ptr<std::byte, releaser> data_;
};

}  // namespace stridewise::npy
