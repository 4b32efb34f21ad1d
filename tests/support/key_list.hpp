#pragma once

#include "support/slices.hpp"

#include <span>
#include <vector>

// A plain model of how keys compare, which shares no code with the library.

struct key_reading {
  sw::order order = sw::order::ascending;
  sw::nan_position nans = sw::nan_position::last;
  bool as_double = false;   ///< Rounds 64-bit integers.
  bool as_complex = false;  ///< Gives real numbers an imaginary part of 0.
  bool joins_nans = false;  ///< All complex NaNs tie, as all real ones always do.
};

/// Numbers that are compared in turn. None is NaN.
using comparable_key = std::span<const long double>;

bool precedes(comparable_key a, comparable_key b);
bool ties(comparable_key a, comparable_key b);

/// Each slice is a key.
class key_list {
 public:
  explicit key_list(const slices& keys, const key_reading& how = {});

  index_t size() const { return size_; }
  comparable_key operator[](index_t position) const {
    return std::span{numbers_}.subspan(position * width_, width_);
  }

  /// The positions from `begin` to before `end`, as a stable sort orders them.
  std::vector<index_t> sorted_positions(index_t begin, index_t end) const;

 private:
  index_t size_;
  index_t width_;
  std::vector<long double> numbers_;
};

/// The distinct keys in ascending order.
struct key_groups {
  std::vector<index_t> firsts;   ///< The position of the key that stands for each.
  std::vector<index_t> sizes;    ///< How often each occurs.
  std::vector<index_t> inverse;  ///< The group of every key.
};

/// If `are_single` numbers, complex NaNs are sorted by their other part before they are joined.
key_groups group_keys(const slices& keys, bool are_single);
