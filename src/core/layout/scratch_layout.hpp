#pragma once

#include <stridewise/detail/layout.hpp>

#include <cstddef>

namespace stridewise::detail {

/// Lays the parts of a scratch block out one after another, before the block exists.
class scratch_layout {
 public:
  /// Returns the offset of a new part. Throws `out_of_memory` if no memory could be so large.
  index_t add(index_t count, index_t element_size = 1);
  index_t bytes() const { return bytes_; }

 private:
  index_t bytes_ = 0;
};

/// Stands for a scratch block while its size is worked out. Sizes depend on no address.
inline address unplaced_scratch() {
  alignas(16) static constexpr std::byte somewhere{};
  return address_of(&somewhere);
}

}  // namespace stridewise::detail
