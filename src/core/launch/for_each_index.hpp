#pragma once

#include <stridewise/detail/index_box.hpp>

namespace stridewise::detail {

/// Cuts a box that starts at 0 and is not empty into boxes of at most `most` indices, each of which
/// is a range of its row-major order.
class box_cutter {
 public:
  box_cutter(const index_box& whole, index_t most);

  index_t count() const { return count_; }
  index_box operator[](index_t number) const;

 private:
  index_box whole_;
  int axis_;  ///< A box has one index of each axis before this one, and all of each after it.
  index_t step_;
  index_t cuts_;  ///< Along that axis.
  index_t count_;
};

}  // namespace stridewise::detail
