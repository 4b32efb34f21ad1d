#pragma once

#include <stridewise/config.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

namespace stridewise::detail {

/// A value for each axis of a job, and for the words of its elements. It takes no heap memory,
/// since a `radix_sorter` must not allocate, and no call may fail once it has begun to write.
template <class T>
class per_axis {
 public:
  per_axis() = default;
  explicit per_axis(std::size_t size) : size_(size) {}

  T& push_back(const T& value) { return values_[size_++] = value; }

  std::size_t size() const { return size_; }
  T* begin() { return values_.data(); }
  T* end() { return begin() + size_; }
  const T* begin() const { return values_.data(); }
  const T* end() const { return begin() + size_; }
  T& operator[](std::size_t axis) { return values_[axis]; }
  const T& operator[](std::size_t axis) const { return values_[axis]; }

  friend bool operator==(const per_axis& a, const per_axis& b) { return std::ranges::equal(a, b); }

 private:
  std::array<T, max_rank + 1> values_{};
  std::size_t size_ = 0;
};

}  // namespace stridewise::detail
