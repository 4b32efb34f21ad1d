#pragma once

#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

namespace stridewise {

/// The axes that together make a lane: one, several, or by default all. A negative axis counts
/// from the end.
class axis_list {
 public:
  axis_list() = default;
  axis_list(int axis) : axes_(std::vector{axis}) {}
  axis_list(std::initializer_list<int> axes) : axes_(axes) {}
  axis_list(std::vector<int> axes) : axes_(std::move(axes)) {}

  /// Absent for all axes.
  const std::optional<std::vector<int>>& listed() const { return axes_; }

 private:
  std::optional<std::vector<int>> axes_;
};

}  // namespace stridewise
