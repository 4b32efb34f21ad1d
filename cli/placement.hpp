#pragma once

#include "commands.hpp"
#include "npy/npy.hpp"

#include <cstddef>
#include <optional>

namespace stridewise::cli {

/// The device asked for, or one that suits so many keys, and `bytes` of inputs and outputs.
device choose_device(const std::optional<device>& asked, index_t keys, index_t bytes);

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

 private:
  array<std::byte> memory_;
  any_view host_;
  any_view view_;
};

}  // namespace stridewise::cli
