#pragma once

#include "core/layout/lanes.hpp"

#include <cstddef>

namespace stridewise::detail::cpu {

/// A shorter loop does not repay starting it.
inline constexpr index_t shortest_run = 16;
/// Fewer lanes are worked on one after another, even if they lie side by side.
inline constexpr index_t narrowest_row = 8;

/// An operand's part of some neighbouring lanes.
struct strip_part {
  std::byte* first = nullptr;
  index_t along = 0;   ///< The stride within a lane.
  index_t across = 0;  ///< From lane to lane.

  std::byte* at(index_t lane, index_t position) const {
    return first + lane * across + position * along;
  }

  /// The same lanes from `position` on.
  strip_part onwards(index_t position) const { return {at(0, position), along, across}; }
};

/// The lanes of a job in strips, each of which has some neighbours along one outer axis.
class lane_strips {
 public:
  struct strip {
    index_t first_lane;
    index_t lanes;
  };

  /// Each strip has one lane, until `set_width`.
  explicit lane_strips(const lanes& shape);

  /// How many lanes lie along that axis.
  index_t extent() const { return extent_; }
  /// Whether an operand's lanes are closer together than `stride`.
  bool are_denser(const operand& part, index_t stride) const;

  void set_width(index_t lanes);
  index_t width() const { return width_; }
  index_t count() const;

  strip operator[](index_t number) const;
  /// Empty if the operand is absent.
  strip_part part_of(const operand& whole, strip own) const;

 private:
  const lanes& shape_;
  int across_;
  index_t extent_;
  index_t within_ = 1;  ///< The step in the lanes' numbers from one neighbour to the next.
  index_t width_ = 1;
};

}  // namespace stridewise::detail::cpu
