#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/divisor.hpp>
#include <stridewise/detail/iterator.hpp>
#include <stridewise/detail/products.hpp>
#include <stridewise/detail/require.hpp>
#include <stridewise/detail/standard.hpp>
#include <stridewise/pointer/bytes.hpp>

namespace stridewise {

/// A random-access iterator that walks padded rows as one sequence, and never lands in the padding.
/// `P` walks along a row: a raw pointer, or any pointer of this library.
template <class T, class P = T*>
class pitched_ptr : public detail::iterator_base<pitched_ptr<T, P>, T,
                                                 typename detail::reference_through<T, P>::type> {
  static_assert(detail::byte_movable<P>, "a pitch in bytes needs a raw pointer at the bottom");

 public:
  pitched_ptr() = default;

  /// `first` starts a row of `width` elements. `pitch`, from one row to the next, may be negative
  /// or zero. Throws `argument_error`, or traps on a GPU, if it makes contiguous rows overlap.
  template <std::integral Integer>
  STRIDEWISE_HOST_DEVICE constexpr pitched_ptr(P first, Integer width, bytes pitch)
      : at_(first),
        width_(static_cast<index_t>(width)),
        pitch_(pitch.count),
        row_length_(width_ > 0 ? width_ : 1) {
    detail::require(width_ >= 0, "pitched_ptr: width is ", width_, " but must not be negative");
    detail::require(!detail::checks_overflow() || pitch_ != INT64_MIN, "pitched_ptr: a pitch of ",
                    pitch_, " bytes exceeds 63 bits");
    const index_t fit = (pitch_ < 0 ? -pitch_ : pitch_) / index_t{sizeof(T)};
    detail::require(!detail::contiguous_pointer<P> || pitch_ == 0 || width_ <= fit,
                    "pitched_ptr: a pitch of ", pitch_, " bytes cannot hold a row of ", width_,
                    " elements of ", sizeof(T));
  }

  template <detail::sliced_by<T> Derived, std::integral Integer>
  pitched_ptr(Derived* first, Integer width, bytes pitch) = delete;

  template <detail::same_or_more_const<T> Mutable, std::convertible_to<P> Other>
  STRIDEWISE_HOST_DEVICE constexpr pitched_ptr(const pitched_ptr<Mutable, Other>& other)
      : pitched_ptr(other.at_, other) {}

  /// The inner pointer, at the current element.
  STRIDEWISE_HOST_DEVICE constexpr P get() const {
    const auto [row, column] = row_length_.divide(steps_);
    return detail::moved_by_bytes(at_, row * pitch_) + column;
  }
  /// The elements in a row.
  STRIDEWISE_HOST_DEVICE constexpr index_t width() const { return width_; }
  /// The bytes from one row to the next.
  STRIDEWISE_HOST_DEVICE constexpr index_t byte_pitch() const { return pitch_; }

  STRIDEWISE_HOST_DEVICE constexpr typename pitched_ptr::reference operator*() const {
    const P element = get();
    if constexpr (std::is_pointer_v<P>) detail::debug_aligned("pitched_ptr", element);
    return *element;
  }

  STRIDEWISE_HOST_DEVICE constexpr pitched_ptr& operator+=(index_t n) {
    steps_ += n;
    return *this;
  }

  STRIDEWISE_HOST_DEVICE friend constexpr index_t operator-(pitched_ptr a, pitched_ptr b) {
    const index_t rows = detail::strides_apart(a.pitch_, detail::bytes_past(a.at_, b.at_), 0);
    return rows * a.width_ + a.steps_ - b.steps_;
  }

  template <class Char, class Traits>
  friend auto& operator<<(std::basic_ostream<Char, Traits>& out, const pitched_ptr& p) {
    return detail::print(out << "pitched_ptr{", p.get())
           << ", column " << p.row_length_.divide(p.steps_).remainder << " of " << p.width_ << ", "
           << p.pitch_ << " bytes}";
  }

 private:
  template <class, class>
  friend class pitched_ptr;
  friend detail::insider;

  template <class OtherT, class Other>
  STRIDEWISE_HOST_DEVICE constexpr pitched_ptr(P at, const pitched_ptr<OtherT, Other>& walk)
      : at_(at),
        steps_(walk.steps_),
        width_(walk.width_),
        pitch_(walk.pitch_),
        row_length_(walk.row_length_) {}

  STRIDEWISE_HOST_DEVICE constexpr index_t lead_over(const pitched_ptr& other) const {
    const index_t gap = detail::bytes_past(at_, other.at_);
    if (gap == 0) return steps_ - other.steps_;
    const auto own = row_length_.divide(steps_);
    const auto others = row_length_.divide(other.steps_);
    const index_t rows = detail::lead_along(pitch_, gap, own.quotient - others.quotient);
    return rows != 0 ? rows : own.remainder - others.remainder;
  }

  P at_{};  ///< Where it started.
  index_t steps_ = 0;
  index_t width_ = 0;
  index_t pitch_ = 0;
  detail::divisor row_length_;
};

template <class P, std::integral Integer>
pitched_ptr(P, Integer, bytes) -> pitched_ptr<detail::pointee<P>, P>;

}  // namespace stridewise
