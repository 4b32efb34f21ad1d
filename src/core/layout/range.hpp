#pragma once

#include <stridewise/config.hpp>

#include <algorithm>

namespace stridewise::detail {

/// The positions [`begin`, `end`) of a lane.
struct index_range {
  index_t begin;
  index_t end;

  index_t size() const { return end - begin; }
  /// The nearest position within it or at its end, counted from its start.
  index_t local(index_t position) const { return std::clamp(position, begin, end) - begin; }

  STRIDEWISE_HOST_DEVICE bool fits(index_t length) const {
    return 0 <= begin && begin <= end && end <= length;
  }
};

}  // namespace stridewise::detail
