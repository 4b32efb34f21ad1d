#pragma once

#include "core/jobs/quantile.hpp"
#include "core/layout/range.hpp"

#include <cstddef>
#include <cstdint>

namespace stridewise::detail::cpu {

inline void write_index(std::byte* to, index_t index_size, index_t position) {
  if (index_size == 4) {
    *reinterpret_cast<std::uint32_t*>(to) = static_cast<std::uint32_t>(position);
  } else {
    *reinterpret_cast<std::uint64_t*>(to) = position;
  }
}

/// Writes one lane's quantiles, which lie among `count` keys. `code_at(place)` gives their
/// `canonical` codes.
template <class CodeAt>
void write_quantiles(const quantile_job& job, std::byte* results, index_t count, CodeAt code_at) {
  for (index_t i = 0; const double fraction : job.fractions) {
    std::byte* const result = results + i++ * job.results.stride;
    if (count == 0) {
      job.rule.write_nan(result);
      continue;
    }
    const auto [low, weight] = job.rule.place_of(fraction, count);
    job.rule.write(result, code_at(low), weight > 0 ? code_at(low + 1) : 0, weight);
  }
}

/// The same for a lane in order, all of whose places `code_at` knows.
template <class CodeAt>
void write_sorted_quantiles(const quantile_job& job, std::byte* results, CodeAt code_at) {
  const index_t length = job.shape.length;
  const auto is_number = [&](index_t place) { return code_at(place) != job.rule.order.highest; };
  const bool has_nans = job.rule.has_nans && !is_number(length - 1);
  const index_t nans = has_nans ? length - index_range{0, length}.partition_point(is_number) : 0;
  write_quantiles(job, results, job.rule.counted(length, nans), code_at);
}

}  // namespace stridewise::detail::cpu
