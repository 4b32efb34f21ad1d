#pragma once

#include "core/numbers/key_order.hpp"

#include <cstdint>

namespace stridewise::detail {

/// How a job compares keys. A key is `count` aligned numbers of `size` bytes, side by side, whose
/// `order.canonical` codes are compared in turn. Most keys have one part.
struct key_parts {
  key_order<std::uint64_t> order;
  index_t size = 0;
  index_t count = 1;
};

}  // namespace stridewise::detail
