#pragma once

#include "support/trial_maker.hpp"

#include <vector>

/// A table, and the axis of its lanes.
struct lane_shape {
  std::vector<index_t> extents;
  int axis;
};

/// One lane, a few and hundreds, as rows and as columns, with lengths on both sides of those at
/// which a back end selects in another way.
std::vector<lane_shape> selection_shapes();

/// Mostly dense, so that rows stay rows.
arrangement usual_layout(trial_maker& maker);

/// Along the rows of a table of reals, leaving out the NaNs.
testing::AssertionResult finds_quantiles(sw::queue& q, sw::dtype type,
                                         const std::vector<index_t>& shape,
                                         const std::vector<double>& fractions,
                                         pattern keys = pattern::uniform);
