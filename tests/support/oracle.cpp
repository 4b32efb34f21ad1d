#include "support/oracle.hpp"

#include "support/image.hpp"
#include "support/keys.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold any key exactly");

std::uint64_t low_bits(std::uint64_t bits, int count) {
  return count >= 64 ? bits : bits & ((std::uint64_t{1} << count) - 1);
}

long double real_value(std::uint64_t bits, float_fields fields) {
  const std::uint64_t mantissa = bits & ((std::uint64_t{1} << fields.mantissa) - 1);
  const int greatest_exponent = (1 << fields.exponent) - 1;
  const auto exponent = static_cast<int>(bits >> fields.mantissa & greatest_exponent);
  const long double sign = bits >> (fields.exponent + fields.mantissa) == 0 ? 1 : -1;
  if (exponent == greatest_exponent) return mantissa == 0 ? sign * INFINITY : NAN;
  const std::uint64_t leading = exponent == 0 ? 0 : std::uint64_t{1} << fields.mantissa;
  const int scale = std::max(exponent, 1) - greatest_exponent / 2 - fields.mantissa;
  return sign * std::ldexp(static_cast<long double>(leading + mantissa), scale);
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

std::uint64_t bits_at(const std::byte* address, index_t size) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, address, size);
  return bits;
}

/// Where a key belongs: lesser places come first.
struct place {
  long double first;
  long double second;
  int end;  ///< How far a NaN is pushed towards the end, or towards the start if negative.

  friend bool operator<(const place& a, const place& b) {
    return std::tie(a.end, a.first, a.second) < std::tie(b.end, b.first, b.second);
  }
};

/// A view as lanes along an axis, in row-major order of the other axes.
struct lanes {
  lanes(const sw::any_const_view& view, int axis)
      : starts(elements_of(sw::any_view{sw::detail::layout_of(view), view.format()}.at(axis, 0))),
        length(view.extent(axis)),
        stride(view.byte_stride(axis)),
        size(view.element_size()) {}

  std::byte* at(std::size_t lane, index_t i) const { return starts[lane] + i * stride; }

  std::vector<std::byte*> starts;
  index_t length;
  index_t stride;
  index_t size;
};

class key_reader {
 public:
  key_reader(const sw::sort_key& key, int axis, sw::bit_range bits = {}, bool keys_only = false)
      : keys(key.view, axis),
        type_(key.view.dtype()),
        bits_(bits),
        descending_(key.order == sw::order::descending),
        nan_end_(key.nans == sw::nan_position::last ? 1 : -1),
        break_ties_(keys_only && !is_unsigned(type_)) {}

  place place_of(std::size_t lane, index_t i) const {
    const std::byte* key = keys.at(lane, i);
    if (is_complex(type_)) {
      const index_t half = keys.size / 2;
      const float_fields fields = fields_of(half == 4 ? sw::dtype::float32 : sw::dtype::float64);
      const long double real = real_value(bits_at(key, half), fields);
      const long double imaginary = real_value(bits_at(key + half, half), fields);
      const int nan_class = (std::isnan(real) ? 2 : 0) + (std::isnan(imaginary) ? 1 : 0);
      return {directed(real), directed(imaginary), nan_class * nan_end_};
    }
    const std::uint64_t bits = bits_at(key, keys.size);
    const long double value = value_of(bits, type_, bits_);
    const bool nan = std::isnan(value);
    return {directed(value), break_ties_ ? tie_breaker(bits, type_, descending_, nan) : 0,
            nan ? nan_end_ : 0};
  }

  lanes keys;

 private:
  long double directed(long double value) const {
    if (std::isnan(value)) return 0;
    return descending_ ? -value : value;
  }

  sw::dtype type_;
  sw::bit_range bits_;
  bool descending_;
  int nan_end_;
  bool break_ties_;
};

/// The offsets between which a lane is sorted: none at all if one of them is bad.
std::vector<index_t> offsets_of(const std::optional<sw::any_const_view>& segments, index_t length) {
  if (!segments) return {0, length};
  const lanes from{*segments, 0};
  const index_t unused = is_unsigned(segments->dtype()) ? 0 : 64 - 8 * from.size;
  std::vector<index_t> offsets(from.length);
  for (index_t i = 0; i < from.length; ++i) {
    offsets[i] = static_cast<index_t>(bits_at(from.at(0, i), from.size) << unused) >> unused;
  }
  if (!std::ranges::is_sorted(offsets) || offsets.front() < 0 || offsets.back() > length) return {};
  return offsets;
}

/// The positions of `count` keys of each sorted lane, after the `skipped` ones, lane after lane.
std::vector<index_t> order_of(const std::vector<key_reader>& readers,
                              const std::optional<sw::any_const_view>& segments, index_t count,
                              index_t skipped = 0) {
  struct entry {
    place key;
    index_t position;
  };
  const lanes& keys = readers.front().keys;
  const std::vector<index_t> offsets = offsets_of(segments, keys.length);
  std::vector<entry> entries(keys.length);
  std::vector<std::vector<place>> later_keys(readers.size() - 1);
  const auto before = [&](const entry& a, const entry& b) {
    if (later_keys.empty()) return a.key < b.key;
    if (a.key < b.key || b.key < a.key) return a.key < b.key;
    for (const std::vector<place>& key : later_keys) {
      if (key[a.position] < key[b.position]) return true;
      if (key[b.position] < key[a.position]) return false;
    }
    return false;
  };
  const auto stably_before = [&](const entry& a, const entry& b) {
    return a.position < b.position ? !before(b, a) : before(a, b);
  };

  std::vector<index_t> order;
  for (std::size_t lane = 0; lane < keys.starts.size(); ++lane) {
    for (index_t i = 0; i < keys.length; ++i) entries[i] = {readers[0].place_of(lane, i), i};
    for (std::size_t key = 0; key < later_keys.size(); ++key) {
      later_keys[key].resize(keys.length);
      for (index_t i = 0; i < keys.length; ++i) {
        later_keys[key][i] = readers[key + 1].place_of(lane, i);
      }
    }
    const auto first = entries.begin() + skipped;
    if (count < keys.length / 16) {  // Only to save time.
      if (skipped > 0) std::nth_element(entries.begin(), first, entries.end(), stably_before);
      std::partial_sort(first, first + count, entries.end(), stably_before);
    } else {
      for (std::size_t i = 1; i < offsets.size(); ++i) {
        std::stable_sort(entries.begin() + offsets[i - 1], entries.begin() + offsets[i], before);
      }
    }
    for (index_t i = 0; i < count; ++i) order.push_back(first[i].position);
  }
  return order;
}

/// Bytes that an output is to get, kept apart until every input has been read.
struct pending_write {
  lanes target;
  std::vector<std::byte> bytes =
      std::vector<std::byte>(target.starts.size() * target.length * target.size);

  std::byte* at(std::size_t lane, index_t i) {
    return &bytes[(lane * target.length + i) * target.size];
  }
  void finish() {
    for (std::size_t lane = 0; lane < target.starts.size(); ++lane) {
      for (index_t i = 0; i < target.length; ++i) {
        std::memcpy(target.at(lane, i), at(lane, i), target.size);
      }
    }
  }
};

pending_write permute(const lanes& from, const lanes& to, const std::vector<index_t>& order) {
  pending_write write{to};
  // Values with trailing axes have several lanes for each lane of keys.
  const std::size_t per_key = to.starts.size() * to.length / order.size();
  for (std::size_t lane = 0; lane < to.starts.size(); ++lane) {
    const index_t* positions = &order[lane / per_key * to.length];
    for (index_t i = 0; i < to.length; ++i) {
      std::memcpy(write.at(lane, i), from.at(lane, positions[i]), to.size);
    }
  }
  return write;
}

pending_write number(const lanes& to, const std::vector<index_t>& order) {
  pending_write write{to};
  for (std::size_t i = 0; i < order.size(); ++i) {
    std::memcpy(&write.bytes[i * to.size], &order[i], to.size);
  }
  return write;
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

long double number_at(const std::byte* key, sw::dtype type) {
  return value_of(bits_at(key, size_of(type)), type, {});
}

void sort_with_oracle(const sort_views& views, const sw::sort_options& options, index_t skipped) {
  const auto& [keys, sorted, indices, values] = views;
  const sw::any_view output = indices.value_or(sorted.value_or(keys));
  if (output.empty()) return;
  const int axis = (options.axis + keys.rank()) % keys.rank();
  const key_reader reader{
      {keys, options.order, options.nans}, axis, options.bits, !indices && !values};
  const std::vector<index_t> order =
      order_of({reader}, options.segments, output.extent(axis), skipped);

  std::vector<pending_write> writes;
  if (sorted || !indices)
    writes.push_back(permute(reader.keys, {sorted.value_or(keys), axis}, order));
  if (values && !values->empty())
    writes.push_back(permute({*values, axis}, {*values, axis}, order));
  if (indices) writes.push_back(number({*indices, axis}, order));
  for (pending_write& write : writes) write.finish();
}

void argsort_by_with_oracle(std::span<const sw::sort_key> keys, const sw::any_view& indices,
                            const sw::argsort_by_options& options) {
  if (indices.empty()) return;
  std::vector<key_reader> readers;
  for (const sw::sort_key& key : keys) readers.emplace_back(key, options.axis);
  const lanes to{indices, options.axis};
  number(to, order_of(readers, options.segments, to.length)).finish();
}
