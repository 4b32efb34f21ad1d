#pragma once

#include <stridewise/any_view.hpp>

#include <cstdint>
#include <limits>
#include <optional>

namespace stridewise {

/// The direction of a sort. Ties keep their input order in both.
enum class order : std::uint8_t { ascending, descending };

/// The end at which NaNs gather, in either direction.
enum class nan_position : std::uint8_t { last, first };

/// The bits [`begin`, `end`) of a key, counted from the least significant. All of them by default.
struct bit_range {
  /// As `end`: the key's width, whatever it is.
  static constexpr int key_width = std::numeric_limits<int>::max();

  int begin = 0;
  int end = key_width;

  friend bool operator==(bit_range, bit_range) = default;
};

struct sort_options {
  /// A negative axis counts from the end.
  int axis = -1;
  stridewise::order order = stridewise::order::ascending;
  nan_position nans = nan_position::last;
  /// For unsigned keys only. Keys that agree on these bits keep their input order.
  bit_range bits{};
  /// For keys of rank 1: n + 1 integer offsets, between which lie n segments that are each sorted
  /// on their own. Indices count from the start of the keys, and elements outside every segment
  /// stay where they are. If an offset decreases or passes the end, no element moves, and that is
  /// an `index_error`.
  std::optional<any_const_view> segments{};
};

}  // namespace stridewise
