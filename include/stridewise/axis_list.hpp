#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

namespace stridewise {

/// The axes that together make a lane: one, several, or by default all. A negative axis counts
/// from the end.
class axis_list {
 public:
  axis_list() = default;
  axis_list(std::nullopt_t /*all*/) {}
  axis_list(int axis) : axes_{axis}, size_(1) {}
  axis_list(std::optional<int> axis) : axis_list(axis ? axis_list{*axis} : axis_list{}) {}
  axis_list(std::initializer_list<int> axes) { assign(axes); }
  axis_list(const std::vector<int>& axes) { assign(axes); }

  /// Absent for all axes.
  std::optional<std::span<const int>> listed() const {
    if (!size_) return {};
    return std::span{axes_}.first(*size_);
  }

 private:
  void assign(std::span<const int> axes) {
    detail::require(axes.size() <= axes_.size(), "axis_list: ", std::ssize(axes),
                    " axes exceed the limit of ", max_rank);
    std::ranges::copy(axes, axes_.begin());
    size_ = axes.size();
  }

  std::array<int, max_rank> axes_{};
  std::optional<std::size_t> size_;
};

}  // namespace stridewise
