#include "support/oracle.hpp"

#include "support/image.hpp"
#include "support/keys.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>
#include <vector>

namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold any key exactly");

std::uint64_t low_bits(std::uint64_t bits, int count) {
  return count >= 64 ? bits : bits & ((std::uint64_t{1} << count) - 1);
}

long double real_value(std::uint64_t bits, float_fields fields) {
  const std::uint64_t mantissa = low_bits(bits, fields.mantissa);
  const auto exponent = static_cast<int>(low_bits(bits >> fields.mantissa, fields.exponent));
  const long double sign = bits >> (fields.exponent + fields.mantissa) == 0 ? 1 : -1;
  if (exponent == (1 << fields.exponent) - 1) return mantissa == 0 ? sign * INFINITY : NAN;
  const std::uint64_t leading = exponent == 0 ? 0 : std::uint64_t{1} << fields.mantissa;
  return sign * std::ldexp(static_cast<long double>(leading + mantissa), std::max(exponent, 1));
}

long double value_of(std::uint64_t bits, sw::dtype type, sw::bit_range range) {
  if (type == sw::dtype::boolean) return bits == 0 ? 0 : 1;
  if (fields_of(type).exponent > 0) return real_value(bits, fields_of(type));
  if (is_unsigned(type)) return range.begin == 64 ? 0 : low_bits(bits, range.end) >> range.begin;
  const index_t unused = 64 - 8 * size_of(type);
  const std::int64_t number = static_cast<std::int64_t>(bits << unused) >> unused;
  return type == sw::dtype::time64 && number == INT64_MIN ? NAN : static_cast<long double>(number);
}

/// Where only keys are written, ties go by their bits: as a sign and a magnitude, with the NaNs
/// that wrapped round from the other end outermost.
long double tie_breaker(std::uint64_t bits, sw::dtype type, bool descending, bool nan) {
  const auto magnitude_bits = static_cast<int>(8 * size_of(type) - 1);
  auto place = static_cast<long double>(bits);
  if (fields_of(type).exponent > 0) {
    const bool negative = bits >> magnitude_bits != 0;
    const auto magnitude = static_cast<long double>(low_bits(bits, magnitude_bits));
    place = negative ? -1 - magnitude + (nan ? 0x1p64L : 0) : magnitude;
  }
  return descending ? -place : place;
}

struct entry {
  long double value;
  long double tie;
  int end;  ///< -1 or 1 for a NaN.
  index_t position;
};

std::vector<entry> sort_lane(const sw::any_view& keys, const sw::sort_options& options,
                             bool keys_only) {
  const bool descending = options.order == sw::order::descending;
  const bool break_ties = keys_only && !is_unsigned(keys.dtype());
  std::vector<entry> entries;
  entries.reserve(keys.size());
  for (const std::byte* key : elements_of(keys)) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, key, keys.element_size());
    const long double value = value_of(bits, keys.dtype(), options.bits);
    const bool nan = std::isnan(value);
    const int nan_end = options.nans == sw::nan_position::last ? 1 : -1;
    entries.push_back({nan ? 0 : value * (descending ? -1 : 1),
                       break_ties ? tie_breaker(bits, keys.dtype(), descending, nan) : 0,
                       nan ? nan_end : 0, static_cast<index_t>(entries.size())});
  }
  std::ranges::stable_sort(entries, [](const entry& a, const entry& b) {
    return std::tie(a.end, a.value, a.tie) < std::tie(b.end, b.value, b.tie);
  });
  return entries;
}

/// Bytes that an output is to get, kept apart until every input has been read.
struct pending_write {
  sw::any_view target;
  std::vector<std::byte> bytes;
};

pending_write permute(const sw::any_view& from, const sw::any_view& to,
                      const std::vector<entry>& order) {
  const std::vector<std::byte*> elements = elements_of(from);
  const std::size_t per_key = elements.size() / order.size();
  pending_write write{to, {}};
  for (const entry& source : order) {
    for (std::size_t i = 0; i < per_key; ++i) {
      const std::byte* element = elements[source.position * per_key + i];
      write.bytes.insert(write.bytes.end(), element, element + from.element_size());
    }
  }
  return write;
}

pending_write number(const sw::any_view& to, const std::vector<entry>& order) {
  pending_write write{to, std::vector<std::byte>(order.size() * to.element_size())};
  for (std::size_t i = 0; i < order.size(); ++i) {
    std::memcpy(&write.bytes[i * to.element_size()], &order[i].position, to.element_size());
  }
  return write;
}

void sort_lanes(const sort_views& views, int axis, const sw::sort_options& options,
                std::vector<pending_write>& writes) {
  if (views.keys.rank() == 1) {
    const auto order = sort_lane(views.keys, options, !views.indices && !views.values);
    if (views.sorted) writes.push_back(permute(views.keys, *views.sorted, order));
    if (views.values) writes.push_back(permute(*views.values, *views.values, order));
    if (views.indices) writes.push_back(number(*views.indices, order));
    return;
  }
  const int other = axis == 0 ? 1 : 0;
  for (index_t i = 0; i < views.keys.extent(other); ++i) {
    const auto part = [&](const std::optional<sw::any_view>& view) {
      return view ? view->at(other, i) : view;
    };
    sort_lanes(
        {views.keys.at(other, i), part(views.sorted), part(views.indices), part(views.values)},
        std::max(axis - 1, 0), options, writes);
  }
}

}  // namespace

void sort_with_library(sw::queue& q, const sort_views& views, const sw::sort_options& options) {
  const auto& [keys, sorted, indices, values] = views;
  if (values) return sw::sort_by_key(q, keys, *values, options);
  if (indices && sorted) return sw::sort_with_indices(q, keys, *sorted, *indices, options);
  if (indices) return sw::argsort(q, keys, *indices, options);
  if (sorted) return sw::sort_copy(q, keys, *sorted, options);
  sw::sort(q, keys, options);
}

void sort_with_oracle(const sort_views& views, const sw::sort_options& options) {
  if (views.keys.empty()) return;
  std::vector<pending_write> writes;
  sort_views explicit_views = views;
  if (!views.sorted && !views.indices) explicit_views.sorted = views.keys;
  sort_lanes(explicit_views, (options.axis + views.keys.rank()) % views.keys.rank(), options,
             writes);
  for (const auto& [target, bytes] : writes) {
    for (const std::byte* next = bytes.data(); std::byte* element : elements_of(target)) {
      std::memcpy(element, next, target.element_size());
      next += target.element_size();
    }
  }
}
