#pragma once

#include "core/layout/lanes.hpp"
#include "core/numbers/quantile_rule.hpp"

#include <span>

namespace stridewise::detail {

/// Writes some quantiles of each lane.
struct quantile_job {
  static constexpr bool takes_scratch = true;

  lanes shape;
  quantile_rule rule;
  operand keys;  ///< Aligned.
  /// In pageable host memory, which has been read once the job is queued. They come in any order.
  std::span<const double> fractions;
  operand results;  ///< Aligned. Each lane has one for each fraction.
  /// Whether each lane is in `rule.order` already. If not, there are at most `most_quantiles`
  /// fractions, and no more than a lane has keys.
  bool is_sorted = false;
};

}  // namespace stridewise::detail
