#pragma once

#include "support/trial_maker.hpp"

#include <cstdint>
#include <vector>

/// The longest lane that the sample sort gives to blocks of that `capacity`, with keys that
/// overfill some buckets whatever its seed. Nearly all have one of 240 values, each just too rare
/// to get a bucket to itself, and so frequent that two of them are more than a block takes.
inline trial with_overfull_buckets(trial_maker& maker, const recipe& wanted, index_t capacity) {
  std::vector<std::uint64_t> values(240);
  for (std::uint64_t& value : values) value = maker.random();
  trial made = maker.make({128 * capacity}, wanted);
  made.options.bits = {};
  return with_keys(made, [&](std::uint64_t /*position*/) {
    return maker.below(50) == 0 ? maker.random() : maker.one_of(values);
  });
}
