#pragma once

#include "support/on_device.hpp"

#include <cstddef>
#include <optional>
#include <vector>

/// A view in host memory as a list of slices, for the plain loops that model a call. Some of its
/// axes number the slices, and the others the elements of each, both in row-major order.
class slices {
 public:
  /// The axes from `first_axis` to before `end_axis` number the slices.
  slices(const sw::any_view& view, int first_axis, int end_axis);
  /// With no axis, each element is a slice.
  slices(const sw::any_view& view, std::optional<int> axis = {});

  index_t size() const { return std::ssize(starts_); }
  index_t width() const { return std::ssize(offsets_); }
  sw::dtype dtype() const { return format_.dtype(); }
  std::byte* at(index_t slice, index_t element = 0) const {
    return origin_ + starts_[slice] + offsets_[element];
  }

  /// Both do nothing if `slice` is past the last, as a call does with what exceeds a capacity.
  void assign(index_t slice, const slices& from, index_t from_slice) const;
  void assign(index_t slice, index_t integer) const;

 private:
  std::byte* origin_;
  sw::element_format format_;
  std::vector<index_t> starts_{0};
  std::vector<index_t> offsets_{0};
};

/// In row-major order.
std::vector<index_t> read_integers(const sw::any_view& view);
