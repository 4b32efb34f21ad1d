#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/iterator.hpp>
#include <stridewise/detail/products.hpp>
#include <stridewise/detail/standard.hpp>
#include <stridewise/pointer/bytes.hpp>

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

  /// Each step is `stride` steps of `first`. Throws `argument_error` if its bytes exceed 63 bits.
  template <std::integral Integer>
  STRIDEWISE_HOST_DEVICE constexpr strided_ptr(P first, Integer stride)
      : strided_ptr(first, bytes_of(static_cast<index_t>(stride), unit), 0) {}

  template <detail::sliced_by<T> Derived, std::integral Integer>
  strided_ptr(Derived* first, Integer stride) = delete;

  STRIDEWISE_HOST_DEVICE constexpr strided_ptr(P first, bytes stride)
      : strided_ptr(first, stride.count, 0) {
    static_assert(in_bytes, "a stride in bytes needs a raw pointer, a load_ptr or a store_ptr");
  }

  template <detail::contiguous_class Iterator>
    requires std::is_pointer_v<P>
  constexpr strided_ptr(Iterator first, bytes stride)
      : strided_ptr(std::to_address(first), stride) {}

  template <detail::same_or_more_const<T> Mutable, std::convertible_to<P> Other>
    requires(in_bytes == detail::contiguous_pointer<Other>)
  STRIDEWISE_HOST_DEVICE constexpr strided_ptr(const strided_ptr<Mutable, Other>& other)
      : strided_ptr(other.at_, other) {}

  /// The inner pointer, at the current element.
  STRIDEWISE_HOST_DEVICE constexpr P get() const {
    if constexpr (in_bytes) {
      return at_;
    } else {
      return at_ + steps_ * stride_;
    }
  }

  /// The bytes in one step, where every step of `P` has the same number.
  STRIDEWISE_HOST_DEVICE constexpr index_t byte_stride() const
    requires(in_bytes || std::contiguous_iterator<P> || requires(P inner) { inner.byte_stride(); })
  {
    if constexpr (in_bytes) {
      return stride_;
    } else if constexpr (std::contiguous_iterator<P>) {
      return bytes_of(stride_, sizeof(T));
    } else {
      return bytes_of(stride_, at_.byte_stride());
    }
  }

  STRIDEWISE_HOST_DEVICE constexpr typename strided_ptr::reference operator*() const {
    if constexpr (std::is_pointer_v<P>) detail::debug_aligned("strided_ptr", at_);
    return *get();
  }

  STRIDEWISE_HOST_DEVICE constexpr strided_ptr& operator+=(index_t n) {
    if constexpr (in_bytes) at_ = detail::moved_by_bytes(at_, n * stride_);
    steps_ += n;
    return *this;
  }

  STRIDEWISE_HOST_DEVICE friend constexpr index_t operator-(const strided_ptr& a,
                                                            const strided_ptr& b) {
    return detail::strides_apart(a.stride_, a.start_past(b), a.steps_ - b.steps_);
  }

  template <class Char, class Traits>
  friend auto& operator<<(std::basic_ostream<Char, Traits>& out, const strided_ptr& p) {
    return detail::print(out << "strided_ptr{", p.get())
           << ", " << p.stride_ << (in_bytes ? " bytes}" : " steps}");
  }

 private:
  template <class, class>
  friend class strided_ptr;
  friend detail::insider;

  STRIDEWISE_HOST_DEVICE static constexpr index_t bytes_of(index_t steps, index_t size) {
    return detail::checked_product(steps, size, "strided_ptr: a stride of ", steps, " steps of ",
                                   size, " bytes");
  }

  STRIDEWISE_HOST_DEVICE constexpr strided_ptr(P at, index_t stride, index_t steps)
      : at_(at), stride_(stride), steps_(steps) {
    if constexpr (in_bytes) start_ = detail::add_bytes(detail::innermost(at), -steps * stride);
  }

  template <class OtherT, class Other>
  STRIDEWISE_HOST_DEVICE constexpr strided_ptr(P at, const strided_ptr<OtherT, Other>& walk)
      : strided_ptr(at, walk.stride_, walk.steps_) {}

  STRIDEWISE_HOST_DEVICE constexpr index_t start_past(const strided_ptr& other) const {
    if constexpr (in_bytes) {
      return detail::bytes_between(other.start_, start_);
    } else {
      return at_ - other.at_;
    }
  }

  STRIDEWISE_HOST_DEVICE constexpr index_t lead_over(const strided_ptr& other) const {
    return detail::lead_along(stride_, start_past(other), steps_ - other.steps_);
  }

  /// An address moves with each step, which makes the best code. Any other iterator stays at the
  /// start, because the end of a column may lie beyond the end of its container.
  P at_{};
  const T* start_ = nullptr;  ///< Where an address started.
  index_t stride_ = unit;
  index_t steps_ = 0;
};

template <class P, class Stride>
strided_ptr(P, Stride) -> strided_ptr<detail::pointee<P>, P>;

template <detail::contiguous_class Iterator>
strided_ptr(Iterator, bytes) -> strided_ptr<detail::pointee<Iterator>>;

}  // namespace stridewise
