#pragma once

#include "core/jobs/indexed_axis.hpp"
#include "core/layout/lanes.hpp"
#include "core/layout/range.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// Loops that follow indices see only dense 64-bit ones, so they are compiled once for all types.

namespace stridewise::detail::cpu {

using index_span = std::span<const std::uint64_t>;

class index_reader {
 public:
  static constexpr index_t capacity = 1024;

  index_reader(const indexed_axis& axis, index_t stride);

  /// The `count` indices from `first` on, which last until the next call. They may still be in the
  /// caller's memory, so each must be checked as it is used.
  index_span read(const std::byte* first, index_t count);

 private:
  dtype type_;
  index_t stride_;
  std::array<std::uint64_t, capacity> buffer_;
};

/// The first index that is out of range, if any is.
fault first_bad_index(const lanes& shape, const operand& indices, const indexed_axis& axis);

}  // namespace stridewise::detail::cpu
