#pragma once

#include "core/jobs/indexed_axis.hpp"
#include "core/layout/lanes.hpp"
#include "core/layout/range.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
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

/// The places that indices name, of which a thread may own only some.
class targets {
 public:
  targets(const indexed_axis& axis, index_range owned)
      : stride_(axis.stride),
        wrap_(axis.wrap),
        owned_(owned),
        outgrows_cache_(owned.size() * std::abs(axis.stride) > cached_bytes) {}

  /// Calls `f(i, place)` for each index that names an owned position, in order. Position 0 is at
  /// `origin` for the first index, and `step` bytes further on for each later one. Returns whether
  /// that was all of them.
  template <class Function>
  bool for_each(index_span indices, std::byte* origin, index_t step, Function f) const {
    const targets own = *this;  // No store can change a copy.
    const index_t count = std::ssize(indices);
    const index_t prefetched = outgrows_cache_ ? count - ahead : 0;
    bool owns_all = true;
    for (index_t i = 0; i < count; ++i) {
      if (i < prefetched) {
        const index_t later = own.position(indices[i + ahead]);
        if (own.owns(later)) __builtin_prefetch(origin + (i + ahead) * step + later * own.stride_);
      }
      const index_t position = own.position(indices[i]);
      if (own.owns(position)) [[likely]] {
        f(i, origin + i * step + position * own.stride_);
      } else {
        owns_all = false;
      }
    }
    return owns_all;
  }

 private:
  static constexpr index_t cached_bytes = 512 << 10;
  static constexpr index_t ahead = 32;

  index_t position(std::uint64_t bits) const {
    const auto index = static_cast<index_t>(bits);
    return index + (index >> 63 & wrap_);
  }

  bool owns(index_t position) const {
    return static_cast<std::uint64_t>(position) - static_cast<std::uint64_t>(owned_.begin) <
           static_cast<std::uint64_t>(owned_.size());
  }

  index_t stride_;
  index_t wrap_;
  index_range owned_;
  bool outgrows_cache_;
};

}  // namespace stridewise::detail::cpu
