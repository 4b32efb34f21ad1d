#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/integer.hpp>

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <vector>

namespace stridewise {

template <int Rank>
struct byte_strides;

namespace detail {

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
