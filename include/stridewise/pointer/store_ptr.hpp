#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/hinted_access.hpp>
#include <stridewise/detail/hinted_base.hpp>
#include <stridewise/detail/standard.hpp>
#include <stridewise/pointer/hints.hpp>

namespace stridewise {
namespace detail {

/// Stands in for a `T&`. Assigning to it stores, and never rebinds it.
template <class T, store_hint Hint>
class store_reference {
 public:
  STRIDEWISE_HOST_DEVICE constexpr explicit store_reference(T* at) : at_(at) {}
  store_reference(const store_reference&) = default;

  STRIDEWISE_HOST_DEVICE constexpr const store_reference& operator=(const T& value) const {
    store_hinted<Hint>(at_, value);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it stores the value that it loaded.
  STRIDEWISE_HOST_DEVICE constexpr const store_reference& operator=(
      const store_reference& other) const {
    return *this = other.load();
  }

  STRIDEWISE_HOST_DEVICE constexpr operator T() const { return load(); }

  STRIDEWISE_HOST_DEVICE friend constexpr void swap(store_reference a, store_reference b) noexcept {
    const T first = a.load();
    a = b;
    b = first;
  }

 private:
  STRIDEWISE_HOST_DEVICE constexpr T load() const {
    return load_hinted<Hint == store_hint::volatile_ ? load_hint::volatile_ : load_hint::normal>(
        at_);
  }

  T* at_;
};

}  // namespace detail

/// A random-access iterator whose stores on a GPU carry a cache hint, as `load_ptr`'s loads do.
/// `*p` takes an assignment and converts to `T`.
template <class T, store_hint Hint = store_hint::normal>
class store_ptr
    : public detail::hinted_base<store_ptr<T, Hint>, T, detail::store_reference<T, Hint>> {
  static_assert(!std::is_const_v<T>,
                "const cannot be dropped: a store_ptr needs writable elements");

 public:
  store_ptr() = default;
  STRIDEWISE_HOST_DEVICE constexpr store_ptr(T* first) : store_ptr::hinted_base(first) {}
  template <detail::sliced_by<T> Derived>
  store_ptr(Derived* first) = delete;

  STRIDEWISE_HOST_DEVICE constexpr detail::store_reference<T, Hint> operator*() const {
    return detail::store_reference<T, Hint>{detail::debug_aligned("store_ptr", this->get())};
  }

  template <class Char, class Traits>
  friend auto& operator<<(std::basic_ostream<Char, Traits>& out, store_ptr p) {
    return detail::print(out << "store_ptr{", p.get()) << ", " << detail::hint_name(Hint) << '}';
  }
};

/// A pointer that walks as `p` does, and writes with `Hint`. `p` is a raw pointer or any of ours.
template <store_hint Hint, class P>
STRIDEWISE_HOST_DEVICE constexpr auto with_hint(P p) {
  return detail::rewrapped<store_ptr<detail::pointee<P>, Hint>>(p);
}

}  // namespace stridewise
