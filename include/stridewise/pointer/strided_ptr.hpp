#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/iterator.hpp>
#include <stridewise/pointer/bytes.hpp>

#include <concepts>
#include <iosfwd>
#include <type_traits>

namespace stridewise {

/// A random-access iterator over elements a fixed distance apart, which may be negative or zero.
/// Two with one stride compare in the direction of travel; at stride zero they count their steps.
/// `P` is any random-access iterator.
template <class T, class P = T*>
class strided_ptr : public detail::iterator_base<strided_ptr<T, P>, T,
                                                 typename detail::reference_through<T, P>::type> {
  /// `stride_` counts bytes if this holds, and else steps of `P`.
  static constexpr bool in_bytes = detail::contiguous_pointer<P>;
  static constexpr index_t unit = in_bytes ? sizeof(T) : 1;

 public:
  strided_ptr() = default;

  /// Each step is `stride` steps of `first`.
  template <std::integral Integer>
  STRIDEWISE_HOST_DEVICE constexpr strided_ptr(P first, Integer stride)
      : at_(first), start_(first), stride_(static_cast<index_t>(stride) * unit) {}

  STRIDEWISE_HOST_DEVICE constexpr strided_ptr(P first, bytes stride)
      : at_(first), start_(first), stride_(stride.count) {
    static_assert(in_bytes, "a stride in bytes needs a raw pointer, a load_ptr or a store_ptr");
  }

  template <detail::same_or_more_const<T> Mutable, std::convertible_to<P> Other>
    requires(in_bytes == detail::contiguous_pointer<Other>)
  STRIDEWISE_HOST_DEVICE constexpr strided_ptr(const strided_ptr<Mutable, Other>& other)
      : strided_ptr(other.at_, other) {}

  /// The inner pointer, at the current element.
  STRIDEWISE_HOST_DEVICE constexpr P get() const { return at_; }

  STRIDEWISE_HOST_DEVICE constexpr index_t byte_stride() const
    requires(in_bytes || requires(P inner) { inner.byte_stride(); })
  {
    if constexpr (in_bytes) {
      return stride_;
    } else {
      return stride_ * at_.byte_stride();
    }
  }

  STRIDEWISE_HOST_DEVICE constexpr typename strided_ptr::reference operator*() const {
    if constexpr (std::is_pointer_v<P>) detail::debug_aligned("strided_ptr", at_);
    return *at_;
  }

  STRIDEWISE_HOST_DEVICE constexpr strided_ptr& operator+=(index_t n) {
    at_ = moved(at_, n * stride_);
    steps_ += n;
    return *this;
  }

  STRIDEWISE_HOST_DEVICE friend constexpr index_t operator-(strided_ptr a, strided_ptr b) {
    return detail::strides_apart(a.stride_, a.start_past(b), a.steps_ - b.steps_);
  }

  template <class Char, class Traits>
  friend auto& operator<<(std::basic_ostream<Char, Traits>& out, const strided_ptr& p) {
    return detail::print(out << "strided_ptr{", p.at_)
           << ", " << p.stride_ << (in_bytes ? " bytes}" : " steps}");
  }

 private:
  template <class, class>
  friend class strided_ptr;
  friend detail::insider;

  template <class OtherT, class Other>
  STRIDEWISE_HOST_DEVICE constexpr strided_ptr(P at, const strided_ptr<OtherT, Other>& walk)
      : at_(at),
        start_(moved(at, -walk.steps_ * walk.stride_)),
        stride_(walk.stride_),
        steps_(walk.steps_) {}

  STRIDEWISE_HOST_DEVICE static constexpr P moved(P p, index_t units) {
    if constexpr (in_bytes) {
      return detail::moved_by_bytes(p, units);
    } else {
      return p + units;
    }
  }

  STRIDEWISE_HOST_DEVICE constexpr index_t start_past(const strided_ptr& other) const {
    if constexpr (in_bytes) {
      return detail::bytes_past(start_, other.start_);
    } else {
      return start_ - other.start_;
    }
  }

  STRIDEWISE_HOST_DEVICE constexpr index_t lead_over(const strided_ptr& other) const {
    return detail::lead_along(stride_, start_past(other), steps_ - other.steps_);
  }

  P at_{};
  P start_{};
  index_t stride_ = unit;
  index_t steps_ = 0;
};

template <class P, class Stride>
strided_ptr(P, Stride) -> strided_ptr<detail::pointee<P>, P>;

}  // namespace stridewise
