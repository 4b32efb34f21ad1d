#pragma once

#include <stridewise/config.hpp>

#include <algorithm>

namespace stridewise::detail {

/// The positions [`begin`, `end`) of a lane.
struct index_range {
  index_t begin;
  index_t end;

  STRIDEWISE_HOST_DEVICE index_t size() const { return end - begin; }
  /// The nearest position within it or at its end, counted from its start.
  index_t local(index_t position) const { return std::clamp(position, begin, end) - begin; }

  /// By bisection, the first position that is not `before`; all later ones are not either. The
  /// standard's needs a view of the positions, which clang 15 cannot compile.
  template <class Predicate>
  index_t partition_point(Predicate before) const {
    index_range open = *this;
    while (open.size() > 0) {
      const index_t middle = open.begin + open.size() / 2;
      open = before(middle) ? index_range{middle + 1, open.end} : index_range{open.begin, middle};
    }
    return open.begin;
  }

  STRIDEWISE_HOST_DEVICE bool fits(index_t length) const {
    return 0 <= begin && begin <= end && end <= length;
  }
};

}  // namespace stridewise::detail
