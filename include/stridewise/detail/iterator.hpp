#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/memory_access.hpp>
#include <stridewise/detail/standard.hpp>

// What the typed pointers share. Each wraps another pointer, its member `at_`, so they nest.
// The strided and pitched ones also know their start, and count their steps. A loop between
// two with one start then has a known number of turns, so the compiler unrolls it.

namespace stridewise::detail {

/// A value that stands in for a reference. Const keeps a struct from taking an assignment.
template <class T>
using read_only_value = std::conditional_t<std::is_scalar_v<T>, std::remove_cv_t<T>, const T>;

/// What `->` gives where there is no element to point at, only its value.
template <class T>
struct arrow {
  STRIDEWISE_HOST_DEVICE constexpr const T* operator->() const { return &value; }

  T value;
};

/// The one friend of every pointer.
struct insider {
  template <class P>
  STRIDEWISE_HOST_DEVICE static constexpr auto& inner(P& p) {
    return p.at_;
  }
  template <class P>
  STRIDEWISE_HOST_DEVICE static constexpr index_t lead(const P& a, const P& b) {
    return a.lead_over(b);
  }
  /// A pointer that walks as `p` does, but over `inner`.
  template <class T, template <class, class> class Walker, class OldT, class OldP, class P>
  STRIDEWISE_HOST_DEVICE static constexpr Walker<T, P> rewrap(const Walker<OldT, OldP>& p,
                                                              P inner) {
    return {inner, p};
  }
};

struct typed_pointer_tag {};

template <class Self, class T, class Reference, class Family = typed_pointer_tag>
class iterator_base;

template <class Self, class T, class Reference, class Family>
Family family_of(const iterator_base<Self, T, Reference, Family>*);

template <class P, class Family>
concept in_family = std::derived_from<decltype(detail::family_of(std::declval<P*>())), Family>;

template <class P>
concept typed_pointer = in_family<P, typed_pointer_tag>;

/// Makes a random-access iterator of a `Self` with `*`, `+=`, the difference of two, and
/// `lead_over`, which has the sign of that difference but costs no division.
template <class Self, class T, class Reference, class Family>
class iterator_base {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using difference_type = index_t;
  using reference = Reference;
  using pointer = std::conditional_t<std::is_reference_v<Reference>, T*, arrow<value_type>>;
  using iterator_category = std::random_access_iterator_tag;

  STRIDEWISE_HOST_DEVICE constexpr reference operator[](index_t n) const { return *(self() + n); }
  STRIDEWISE_HOST_DEVICE constexpr pointer operator->() const {
    if constexpr (std::is_reference_v<Reference>) {
      return __builtin_addressof(*self());
    } else {
      return {*self()};
    }
  }

  STRIDEWISE_HOST_DEVICE constexpr Self& operator-=(index_t n) { return self() += -n; }
  STRIDEWISE_HOST_DEVICE constexpr Self& operator++() { return self() += 1; }
  STRIDEWISE_HOST_DEVICE constexpr Self& operator--() { return self() += -1; }
  STRIDEWISE_HOST_DEVICE constexpr Self operator++(int) { return step_from(1); }
  STRIDEWISE_HOST_DEVICE constexpr Self operator--(int) { return step_from(-1); }

  STRIDEWISE_HOST_DEVICE constexpr Self operator+(index_t n) const { return Self{self()} += n; }
  STRIDEWISE_HOST_DEVICE constexpr Self operator-(index_t n) const { return *this + -n; }
  template <std::same_as<Self> Pointer>
  STRIDEWISE_HOST_DEVICE friend constexpr Pointer operator+(index_t n, const Pointer& p) {
    return p + n;
  }

  STRIDEWISE_HOST_DEVICE friend constexpr bool operator==(const Self& a, const Self& b) {
    return insider::lead(a, b) == 0;
  }
  STRIDEWISE_HOST_DEVICE friend constexpr bool operator<(const Self& a, const Self& b) {
    return insider::lead(a, b) < 0;
  }
  STRIDEWISE_HOST_DEVICE friend constexpr bool operator>(const Self& a, const Self& b) {
    return b < a;
  }
  STRIDEWISE_HOST_DEVICE friend constexpr bool operator<=(const Self& a, const Self& b) {
    return !(b < a);
  }
  STRIDEWISE_HOST_DEVICE friend constexpr bool operator>=(const Self& a, const Self& b) {
    return !(a < b);
  }
  friend constexpr std::strong_ordering operator<=>(const Self& a, const Self& b) {
    return insider::lead(a, b) <=> 0;
  }

 private:
  friend Self;
  template <class, class, class>
  friend class hinted_base;

  iterator_base() = default;

  STRIDEWISE_HOST_DEVICE constexpr Self& self() { return static_cast<Self&>(*this); }
  STRIDEWISE_HOST_DEVICE constexpr const Self& self() const {
    return static_cast<const Self&>(*this);
  }
  STRIDEWISE_HOST_DEVICE constexpr Self step_from(index_t n) {
    const Self before = self();
    self() += n;
    return before;
  }
};

/// The family of pointers that, like a raw one, walk over neighbouring elements.
struct contiguous_tag : typed_pointer_tag {};

template <class P>
concept contiguous_pointer = std::is_pointer_v<P> || in_family<P, contiguous_tag>;

/// An iterator such as `std::vector`'s.
template <class P>
concept contiguous_class = std::is_class_v<P> && std::contiguous_iterator<P>;

/// The pointer at the bottom of a nest.
template <class P>
STRIDEWISE_HOST_DEVICE constexpr auto& innermost(P& p) {
  if constexpr (typed_pointer<P>) {
    return innermost(insider::inner(p));
  } else {
    return p;
  }
}

/// Whether a raw pointer is at the bottom, so that `P` can move by bytes.
template <class P>
concept byte_movable =
    std::is_pointer_v<std::remove_cvref_t<decltype(innermost(std::declval<P&>()))>>;

template <class P>
STRIDEWISE_HOST_DEVICE constexpr P moved_by_bytes(const P& p, index_t distance) {
  if constexpr (contiguous_pointer<P>) {
    return P{add_bytes(innermost(p), distance)};
  } else {
    return insider::rewrap<typename P::element_type>(p,
                                                     moved_by_bytes(insider::inner(p), distance));
  }
}

/// The bytes from where `b` points to where `a` does.
template <class P>
STRIDEWISE_HOST_DEVICE constexpr index_t bytes_past(const P& a, const P& b) {
  if constexpr (typed_pointer<P>) {
    return bytes_past(a.get(), b.get());
  } else {
    return bytes_between(b, a);
  }
}

/// The strides between two pointers, if one started `gap` further on and took `steps` more.
STRIDEWISE_HOST_DEVICE constexpr index_t strides_apart(index_t stride, index_t gap, index_t steps) {
  return gap == 0 || stride == 0 ? steps : (gap + steps * stride) / stride;
}

/// Has the sign of `strides_apart` with no division, and is 0 only where the two meet.
STRIDEWISE_HOST_DEVICE constexpr index_t lead_along(index_t stride, index_t gap, index_t steps) {
  if (gap == 0 || stride == 0) return steps;
  const index_t distance = gap + steps * stride;
  return stride < 0 ? -distance : distance;
}

/// The type that any iterator points at, with its const.
template <class P>
struct pointee_of {
  using type =
      std::conditional_t<std::is_reference_v<std::iter_reference_t<P>>,
                         std::remove_reference_t<std::iter_reference_t<P>>, std::iter_value_t<P>>;
};
template <typed_pointer P>
struct pointee_of<P> {
  using type = typename P::element_type;
};
template <class P>
using pointee = typename pointee_of<P>::type;

/// What a pointer to `T` gives when it walks over `P`.
template <class T, class P>
struct reference_through {
  static_assert(std::same_as<std::remove_cv_t<T>, std::iter_value_t<P>>,
                "the inner pointer has another element type");
  static constexpr bool plain = std::is_reference_v<std::iter_reference_t<P>>;
  static_assert(!plain || same_or_more_const<pointee<P>, T>,
                "const cannot be dropped: a pointer over const elements needs a const T");

  using type = std::conditional_t<
      plain, T&,
      std::conditional_t<std::is_const_v<T>, read_only_value<T>, std::iter_reference_t<P>>>;
};

/// A nest of pointers like `p`, with a `Bottom` in place of the contiguous pointer at its bottom.
template <class Bottom, class P>
STRIDEWISE_HOST_DEVICE constexpr auto rewrapped(const P& p) {
  static_assert(byte_movable<P>,
                "with_hint takes a raw pointer, or one of ours over a raw pointer");
  if constexpr (contiguous_pointer<P>) {
    return Bottom{innermost(p)};
  } else {
    return insider::rewrap<pointee<Bottom>>(p, rewrapped<Bottom>(insider::inner(p)));
  }
}

/// Prints any iterator; a pointer to characters as an address, not as text.
template <class Stream, class P>
Stream& print(Stream& out, const P& p) {
  if constexpr (typed_pointer<P>) {
    out << p;
  } else if constexpr (std::contiguous_iterator<P>) {
    out << static_cast<const void*>(std::to_address(p));
  } else {
    out << "iterator";
  }
  return out;
}

}  // namespace stridewise::detail
