#pragma once

#include "core/jobs/copy.hpp"
#include "core/layout/per_axis.hpp"
#include "core/numbers/unsigned.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace stridewise::detail {

/// Cuts the axes of a job into equal boxes, shaped so that two operands both have long runs of
/// neighbouring bytes in each. Moving a box through fast memory then transposes at full speed.
class tiling {
 public:
  static constexpr int max_operands = 3;
  /// An operand's number, in every job.
  enum operand_number : std::uint8_t { to, from, indices };

  struct axis {
    index_t extent;
    std::array<index_t, max_operands> strides;
    index_t span;  ///< A tile's extent.

    index_t tiles() const { return divide_up(extent, span); }
  };

  /// Axis numbers.
  using axis_order = per_axis<int>;

  /// Each tile starts as one word of `word_size` bytes, which divides the element's size.
  tiling(const copy_job& job, index_t word_size, const operand& index_operand = {});
  /// Each tile starts as one element. Axis 0 is the lane.
  tiling(const lanes& shape, const operand& to_part, const operand& from_part,
         const operand& third_part = {});

  std::span<axis> axes() { return axes_; }
  std::span<const axis> axes() const { return axes_; }
  index_t tiles() const;
  /// The words or elements in a whole tile.
  index_t volume() const;

  /// From the operand's narrowest stride to its widest. An axis of stride 0 suits any place, so it
  /// keeps its own.
  axis_order order_of(int operand) const;

  /// How many of a tile's words follow one another in `order`, before it skips another tile's.
  index_t run_in(const axis_order& order) const;

  /// Doubles the tile wherever that lengthens the shorter of its runs in the two orders, for as
  /// long as `fits()` holds.
  template <class Predicate>
  void grow(const axis_order& first, const axis_order& second, Predicate fits) {
    std::array<const axis_order*, 2> open{&first, &second};
    for (std::size_t count = open.size(); count > 0;) {
      if (count == 2 && run_in(*open[0]) < run_in(*open[1])) std::swap(open[0], open[1]);
      axis* const cut = first_cut_in(*open[count - 1]);
      if (cut == nullptr) return;
      const index_t span = std::exchange(cut->span, std::min(2 * cut->span, cut->extent));
      if (fits()) continue;
      cut->span = span;
      --count;
    }
  }

  /// Where a tile lies in fast memory.
  struct buffer {
    per_axis<index_t> strides;
    index_t bytes = 0;
  };

  /// For a tile that is written in one order and read in the other. It is padded, by half at most,
  /// so that neighbours in either order spread over a row of banks of `row_bytes`.
  buffer buffer_for(const axis_order& first, const axis_order& second, index_t slot_size,
                    index_t row_bytes) const;

 private:
  void add_outer_axes(const lanes& shape, const std::array<const operand*, max_operands>& parts);
  axis* first_cut_in(const axis_order& order);

  per_axis<axis> axes_;
};

/// The first odd multiple of `unit` from `stride` on, unless that is over half as much again.
index_t padded(index_t stride, index_t unit);

}  // namespace stridewise::detail
