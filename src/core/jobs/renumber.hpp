#pragma once

#include "core/jobs/map.hpp"
#include "core/numbers/unsigned.hpp"

#include <cstddef>

namespace stridewise::detail {

/// Turns a position among a lane's candidates into one in the lane. The candidates are the `chosen`
/// groups of 2^`group_bits` neighbours, and then the lane's tail. `from` is the first group number.
struct renumber_step {
  index_t index_size = 0;  ///< Of both positions and group numbers.
  int group_bits = 0;
  index_t chosen = 0;
  index_t tail_group = 0;

  STRIDEWISE_HOST_DEVICE void operator()(std::byte* to, const std::byte* from) const {
    with_unsigned(index_size, [&]<class Index>(Index) {
      Index& position = *reinterpret_cast<Index*>(to);
      const auto rank = static_cast<index_t>(position >> group_bits);
      const index_t group = rank < chosen ? reinterpret_cast<const Index*>(from)[rank] : tail_group;
      position += static_cast<Index>((group - rank) << group_bits);
    });
  }
};

using renumber_job = map_job<renumber_step>;

}  // namespace stridewise::detail
