#pragma once

#include "npy/contents.hpp"

#include <stridewise/array.hpp>

#include <cstddef>

namespace stridewise::file_sort {

/// A file's content where a queue can work on it: on the CPU, the content itself.
class resident {
 public:
  /// For an output.
  resident(queue& q, const npy::contents& file);
  /// For an input.
  static resident upload(queue& q, const npy::contents& file);

  const any_view& view() const { return view_; }
  /// Waits, so throws any fault that the device found, and then updates the file's content.
  void download(queue& q) const;
  /// The same for the first positions along axis 0.
  void download_first(queue& q, index_t count) const;

 private:
  array<std::byte> memory_;
  any_view host_;
  any_view view_;
};

}  // namespace stridewise::file_sort
