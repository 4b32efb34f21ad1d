#pragma once

#include <stridewise/config.hpp>

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <vector>

namespace stridewise {

template <int Rank>
struct byte_strides;

namespace detail {

/// Any integer. A braced list of these takes mixed types without a narrowing warning.
struct integer {
  template <std::integral Integer>
  STRIDEWISE_HOST_DEVICE constexpr integer(Integer n) : value(static_cast<index_t>(n)) {}
  STRIDEWISE_HOST_DEVICE constexpr operator index_t() const { return value; }

  index_t value;
};

/// Extents, strides or axes whose number is known at run time: a braced list or any range.
class integers {
 public:
  integers() = default;
  integers(std::initializer_list<integer> list) : values_(list.begin(), list.end()) {}

  template <std::ranges::input_range Range>
    requires std::integral<std::ranges::range_value_t<Range>>
  integers(const Range& range) : values_(std::ranges::begin(range), std::ranges::end(range)) {}

  template <int Rank>
  integers(const byte_strides<Rank>& strides) : values_(strides.values, strides.values + Rank) {}

  int size() const { return static_cast<int>(values_.size()); }
  const index_t* data() const { return values_.data(); }

 private:
  std::vector<index_t> values_;
};

}  // namespace detail
}  // namespace stridewise
