#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/iterator.hpp>
#include <stridewise/detail/standard.hpp>

namespace stridewise::detail {

/// All of `load_ptr` and `store_ptr` but the access: they move as a raw pointer does.
template <class Self, class T, class Reference>
class hinted_base : public iterator_base<Self, T, Reference, contiguous_tag> {
  static_assert(bitwise_copyable<T> && !std::is_array_v<T>,
                "a hint needs a trivially copyable type; for a built-in array, use std::array");
  static_assert(!std::is_volatile_v<T>,
                "leave volatile out of the type, and use the hint volatile_");

 public:
  STRIDEWISE_HOST_DEVICE constexpr T* get() const { return at_; }

  STRIDEWISE_HOST_DEVICE constexpr Self& operator+=(index_t n) {
    at_ += n;
    return static_cast<Self&>(*this);
  }
  STRIDEWISE_HOST_DEVICE friend constexpr index_t operator-(Self a, Self b) {
    return a.get() - b.get();
  }

 private:
  friend Self;
  friend insider;

  hinted_base() = default;
  STRIDEWISE_HOST_DEVICE constexpr explicit hinted_base(T* at) : at_(at) {}

  STRIDEWISE_HOST_DEVICE constexpr index_t lead_over(const Self& other) const {
    return at_ - other.get();
  }

  T* at_ = nullptr;
};

}  // namespace stridewise::detail
