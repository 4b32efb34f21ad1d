#pragma once

#include "core/layout/lanes.hpp"
#include "core/numbers/key_order.hpp"

#include <cstdint>

namespace stridewise::detail {

/// Which of the first k keys of a stable sort are written, and in what order.
enum class selection : std::uint8_t {
  by_key,       ///< All, in the sort's order. k is at most `most_sorted`.
  by_position,  ///< All, in the order of the input.
  last,         ///< Only the kth.
};

/// The only keys of a lane that can be among its first k: k groups of 2^`bits` neighbours, and the
/// lane's tail, which is too short for a group. Candidates are numbered in the order of the input.
struct candidate_groups {
  /// The groups of each lane, ascending, as 32-bit unsigned integers with no gaps.
  operand numbers;
  int bits = 0;
  index_t tail = 0;  ///< The number that the tail would have as a group.
};

/// Finds the first k keys of each lane's stable sort, by `order.canonical`.
struct select_job {
  static constexpr bool takes_scratch = true;

  /// Its length is the number of candidates, which is above 1.
  lanes shape;
  index_t key_size = 0;
  key_order<std::uint64_t> order;
  operand keys;  ///< Aligned.
  /// If it has no `numbers`, every key is a candidate.
  candidate_groups groups;
  index_t k = 0;  ///< From 1 to the length.
  selection written = selection::by_key;
  operand values;   ///< Aligned, and optional: the keys' own bits.
  operand indices;  ///< Aligned: their positions in the whole lane.
  index_t index_size = 0;
};

struct selection_size {
  index_t element_size;
  index_t lane_count;
  index_t length;
  index_t k;                 ///< 0 for quantiles.
  bool lanes_cross = false;  ///< In memory.
};

/// What suits a back end's `select_job` and `quantile_job`, for one size.
struct select_limits {
  /// Core prunes longer lanes to `candidate_groups`, if k is small enough for that to pay.
  index_t longest_unpruned;
  /// Core transposes longer lanes that cross in memory, unless it prunes them or they are few.
  index_t longest_crossed_lane;
  /// With a greater k, core sorts what the job has written `by_position`.
  index_t most_sorted;
  /// With more fractions, core sorts the lanes.
  index_t most_quantiles;
  /// Core sorts lanes up to this length whole, where it would otherwise sort the selection.
  index_t longest_sorted_whole = 0;
  /// Whether a sort that writes only the first keys, where there is one, is the quicker.
  bool cuts_quickly = true;
};

}  // namespace stridewise::detail
