#pragma once

#include "core/jobs/quantile.hpp"
#include "cuda/block/thread.cuh"

#include <cstddef>
#include <cstdint>
#include <span>

namespace stridewise::detail::cuda {

/// Up to so many of a job's fractions, and its rule.
template <int Capacity>
struct quantile_writer {
  quantile_writer(const quantile_job& job, std::span<const double> wanted)
      : rule(job.rule), length(job.shape.length), count(static_cast<int>(wanted.size())) {
    for (int number = 0; number < count; ++number) {
      fractions[number] = wanted[number];
      usual_places[number] = rule.place_of(wanted[number], length);
    }
  }

  /// In a lane with so many NaNs. The place is below 0 if the quantile is NaN.
  __device__ quantile_place place_of(int number, index_t nans) const {
    if (nans == 0) return usual_places[number];
    const index_t counted = rule.counted(length, nans);
    return counted == 0 ? quantile_place{-1} : rule.place_of(fractions[number], counted);
  }

  /// Writes one quantile of a sorted lane, given `code_at(place)` for the rule's order.
  template <class Index, class Codes>
  __device__ void from_sorted(int number, Codes code_at, std::byte* result) const {
    const auto is_nan = [&](Index place) { return code_at(place) == rule.order.highest; };
    const auto last = static_cast<Index>(length - 1);
    const Index nans =
        rule.has_nans && is_nan(last) ? last + 1 - first_where(Index{0}, last, is_nan) : 0;
    const auto [low, weight] = place_of(number, nans);
    if (low < 0) return rule.write_nan(result);
    const auto code = code_at(static_cast<Index>(low));
    rule.write(result, code, weight > 0 ? code_at(static_cast<Index>(low) + 1) : code, weight);
  }

  quantile_rule rule;
  index_t length;
  int count;
  double fractions[Capacity]{};
  quantile_place usual_places[Capacity]{};
};

}  // namespace stridewise::detail::cuda
