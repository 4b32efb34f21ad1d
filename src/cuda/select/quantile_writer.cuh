#pragma once

#include "core/jobs/quantile.hpp"
#include "cuda/block/thread.cuh"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace stridewise::detail::cuda {

/// Up to so many of a job's fractions, and its rule.
template <int Capacity>
struct quantile_writer {
  quantile_writer(const quantile_rule& all, std::span<const double> wanted)
      : rule(all), count(static_cast<int>(wanted.size())) {
    std::ranges::copy(wanted, fractions);
  }

  /// Writes one quantile of a sorted lane, given `code_at(place)` for the rule's order.
  template <class Index, class Codes>
  __device__ void from_sorted(int number, Index length, Codes code_at, std::byte* result) const {
    const auto is_nan = [&](Index place) {
      return rule.has_nans && code_at(place) == rule.order.highest;
    };
    const Index numbers = is_nan(length - 1) ? first_where(Index{0}, length - 1, is_nan) : length;
    const index_t counted = rule.counted(length, length - numbers);
    if (counted == 0) return rule.write_nan(result);
    const auto [low, weight] = rule.place_of(fractions[number], counted);
    const auto place = static_cast<Index>(low);
    rule.write(result, code_at(place), code_at(weight > 0 ? place + 1 : place), weight);
  }

  quantile_rule rule;
  int count;
  double fractions[Capacity]{};
};

}  // namespace stridewise::detail::cuda
