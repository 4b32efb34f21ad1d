#pragma once

#include <stridewise/config.hpp>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>

namespace stridewise {

/// A distance in bytes, where a bare number would count elements.
struct bytes {
  template <std::integral Integer>
  STRIDEWISE_HOST_DEVICE constexpr explicit bytes(Integer n) : count(static_cast<index_t>(n)) {}

  index_t count;
};

namespace detail {

/// `To`, made const if `From` is.
template <class From, class To>
using const_like = std::conditional_t<std::is_const_v<From>, const To, To>;

/// Whether `To` is `From`, perhaps with const added.
template <class From, class To>
concept same_or_more_const = std::same_as<From, To> || std::same_as<const From, To>;

}  // namespace detail

/// A random-access iterator over elements a fixed distance apart. The distance may be negative or
/// zero. Pointers compare in the direction of travel; at stride zero they count their steps.
template <class T>
class strided_ptr {
 public:
  using value_type = std::remove_cv_t<T>;
  using difference_type = index_t;
  using pointer = T*;
  using reference = T&;
  using iterator_category = std::random_access_iterator_tag;

  strided_ptr() = default;

  STRIDEWISE_HOST_DEVICE strided_ptr(T* first, bytes stride)
      : at_(reinterpret_cast<byte*>(first)), stride_(stride.count) {}

  /// Steps over `stride` elements at a time.
  template <std::integral Integer>
  STRIDEWISE_HOST_DEVICE strided_ptr(T* first, Integer stride)
      : strided_ptr(first, bytes{static_cast<index_t>(stride) * index_t{sizeof(T)}}) {}

  template <detail::same_or_more_const<T> Mutable>
  STRIDEWISE_HOST_DEVICE strided_ptr(const strided_ptr<Mutable>& other)
      : at_(other.at_), stride_(other.stride_), steps_(other.steps_) {}

  STRIDEWISE_HOST_DEVICE T* get() const { return reinterpret_cast<T*>(at_); }
  STRIDEWISE_HOST_DEVICE index_t byte_stride() const { return stride_; }

  STRIDEWISE_HOST_DEVICE T& operator*() const { return *get(); }
  STRIDEWISE_HOST_DEVICE T* operator->() const { return get(); }
  STRIDEWISE_HOST_DEVICE T& operator[](index_t n) const { return *(*this + n); }

  STRIDEWISE_HOST_DEVICE strided_ptr& operator+=(index_t n) {
    at_ += n * stride_;
    steps_ += n;
    return *this;
  }
  STRIDEWISE_HOST_DEVICE strided_ptr& operator-=(index_t n) { return *this += -n; }
  STRIDEWISE_HOST_DEVICE strided_ptr& operator++() { return *this += 1; }
  STRIDEWISE_HOST_DEVICE strided_ptr& operator--() { return *this -= 1; }
  STRIDEWISE_HOST_DEVICE strided_ptr operator++(int) { return (*this += 1) - 1; }
  STRIDEWISE_HOST_DEVICE strided_ptr operator--(int) { return (*this -= 1) + 1; }

  STRIDEWISE_HOST_DEVICE friend strided_ptr operator+(strided_ptr p, index_t n) { return p += n; }
  STRIDEWISE_HOST_DEVICE friend strided_ptr operator+(index_t n, strided_ptr p) { return p += n; }
  STRIDEWISE_HOST_DEVICE friend strided_ptr operator-(strided_ptr p, index_t n) { return p -= n; }

  STRIDEWISE_HOST_DEVICE friend index_t operator-(strided_ptr a, strided_ptr b) {
    return a.stride_ == 0 ? a.steps_ - b.steps_ : (a.at_ - b.at_) / a.stride_;
  }
  STRIDEWISE_HOST_DEVICE friend bool operator==(strided_ptr a, strided_ptr b) {
    return a.at_ == b.at_ && a.lead_over(b) == 0;
  }
  STRIDEWISE_HOST_DEVICE friend bool operator<(strided_ptr a, strided_ptr b) {
    return a.lead_over(b) < 0;
  }
  STRIDEWISE_HOST_DEVICE friend bool operator>(strided_ptr a, strided_ptr b) { return b < a; }
  STRIDEWISE_HOST_DEVICE friend bool operator<=(strided_ptr a, strided_ptr b) { return !(b < a); }
  STRIDEWISE_HOST_DEVICE friend bool operator>=(strided_ptr a, strided_ptr b) { return !(a < b); }

 private:
  template <class>
  friend class strided_ptr;
  using byte = detail::const_like<T, std::byte>;

  /// A number with the sign of `*this - other`, found without dividing.
  STRIDEWISE_HOST_DEVICE index_t lead_over(strided_ptr other) const {
    if (stride_ == 0) return steps_ - other.steps_;
    return stride_ > 0 ? at_ - other.at_ : other.at_ - at_;
  }

  byte* at_ = nullptr;
  index_t stride_ = sizeof(T);
  index_t steps_ = 0;
};

}  // namespace stridewise
