#pragma once

#include "core/layout/range.hpp"
#include "core/numbers/quantile_rule.hpp"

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

// Below, `code_at(place)` gives the `canonical` code at a place of a lane's sort.

/// As `rule.counted`, for a lane that is in order.
template <class CodeAt>
index_t counted_in_order(const quantile_rule& rule, index_t length, CodeAt code_at) {
  const auto is_number = [&](index_t place) { return code_at(place) != rule.order.highest; };
  if (!rule.has_nans || is_number(length - 1)) return length;
  return rule.counted(length, length - index_range{0, length}.partition_point(is_number));
}

template <class CodeAt>
void write_quantile(const quantile_rule& rule, std::byte* result, quantile_place place,
                    CodeAt code_at) {
  const auto [low, weight] = place;
  rule.write(result, code_at(low), weight > 0 ? code_at(low + 1) : 0, weight);
}

/// For a `fraction` of the `count` keys that are `counted`.
template <class CodeAt>
void write_quantile(const quantile_rule& rule, std::byte* result, double fraction, index_t count,
                    CodeAt code_at) {
  if (count == 0) return rule.write_nan(result);
  write_quantile(rule, result, rule.place_of(fraction, count), code_at);
}

}  // namespace stridewise::detail::cpu
