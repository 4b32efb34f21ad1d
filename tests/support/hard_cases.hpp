#pragma once

#include "support/trial_maker.hpp"

#include <cstdint>
#include <string>
#include <vector>

/// Keys on which sorts have gone wrong elsewhere, and the positions that sort them.
struct hard_case {
  std::string name;
  sw::dtype type;
  std::vector<std::uint64_t> bits;
  std::vector<int> expected;
  sw::order order = sw::order::ascending;
  sw::nan_position nans = sw::nan_position::last;

  /// Gives a trial whose keys have this type these options, and these keys over and over.
  trial repeated_in(trial made) const;
};

std::vector<hard_case> hard_cases();
