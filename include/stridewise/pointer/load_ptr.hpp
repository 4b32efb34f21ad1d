#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/hinted_access.hpp>
#include <stridewise/detail/hinted_base.hpp>
#include <stridewise/detail/standard.hpp>
#include <stridewise/pointer/hints.hpp>

namespace stridewise {

/// A read-only random-access iterator whose loads on a GPU carry a cache hint. They are the widest
/// that the alignment of `T` allows, and except for `normal` and `volatile_` need global memory.
/// `*p` is a value, not a reference.
template <class T, load_hint Hint = load_hint::normal>
class load_ptr
    : public detail::hinted_base<load_ptr<T, Hint>, const T, detail::read_only_value<T>> {
 public:
  load_ptr() = default;
  STRIDEWISE_HOST_DEVICE constexpr load_ptr(const T* first) : load_ptr::hinted_base(first) {}
  template <detail::sliced_by<T> Derived>
  load_ptr(Derived* first) = delete;

  template <detail::same_or_more_const<T> Other>
  STRIDEWISE_HOST_DEVICE constexpr load_ptr(load_ptr<Other, Hint> other) : load_ptr(other.get()) {}

  STRIDEWISE_HOST_DEVICE constexpr detail::read_only_value<T> operator*() const {
    return detail::load_hinted<Hint>(detail::debug_aligned("load_ptr", this->get()));
  }

  template <class Char, class Traits>
  friend auto& operator<<(std::basic_ostream<Char, Traits>& out, load_ptr p) {
    return detail::print(out << "load_ptr{", p.get()) << ", " << detail::hint_name(Hint) << '}';
  }
};

/// A pointer that walks as `p` does, and reads with `Hint`. `p` is a raw pointer or any of ours.
template <load_hint Hint, class P>
STRIDEWISE_HOST_DEVICE constexpr auto with_hint(P p) {
  using element = std::remove_const_t<detail::pointee<P>>;
  return detail::rewrapped<load_ptr<element, Hint>>(p);
}

}  // namespace stridewise
