#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/memory_access.hpp>
#include <stridewise/detail/standard.hpp>
#include <stridewise/pointer/load_ptr.hpp>
#include <stridewise/pointer/store_ptr.hpp>

namespace stridewise {

/// A cursor over untyped memory, which moves by bytes. `Void` is `void` or `const void`.
template <class Void>
class basic_byte_ptr {
  using self = basic_byte_ptr;

 public:
  basic_byte_ptr() = default;
  STRIDEWISE_HOST_DEVICE constexpr basic_byte_ptr(Void* at) : at_(at) {}

  template <detail::same_or_more_const<Void> Mutable>
  STRIDEWISE_HOST_DEVICE constexpr basic_byte_ptr(basic_byte_ptr<Mutable> other)
      : at_(other.get()) {}

  STRIDEWISE_HOST_DEVICE constexpr Void* get() const { return at_; }
  STRIDEWISE_HOST_DEVICE constexpr explicit operator bool() const { return at_ != nullptr; }

  /// Reads at any alignment.
  template <class T>
  STRIDEWISE_HOST_DEVICE std::remove_cv_t<T> load() const {
    return detail::load_bytes<std::remove_cv_t<T>>(at_);
  }

  /// Writes at any alignment.
  template <class T>
  STRIDEWISE_HOST_DEVICE void store(const T& value) const {
    static_assert(!std::is_const_v<Void>, "a const_byte_ptr is read-only");
    if constexpr (!std::is_const_v<Void>) detail::store_bytes(at_, value);
  }

  /// A typed pointer, which is const if this one is. Throws `argument_error`, or traps on a GPU,
  /// unless the address has `T`'s alignment.
  template <class T>
  STRIDEWISE_HOST_DEVICE detail::const_like<Void, T>* as() const {
    detail::require_aligned<T>("byte_ptr::as", at_);
    return static_cast<detail::const_like<Void, T>*>(at_);
  }

  /// These two do not compile, and say what to write instead.
  template <bool Typed = false>
  STRIDEWISE_HOST_DEVICE void operator*() const {
    static_assert(Typed, "a byte_ptr has no element type: use load<T>(), store(x) or as<T>()");
  }
  template <bool Typed = false>
  STRIDEWISE_HOST_DEVICE void operator[](index_t /*n*/) const {
    operator* <Typed>();
  }

  STRIDEWISE_HOST_DEVICE self& operator+=(index_t n) { return *this = byte() + n; }
  STRIDEWISE_HOST_DEVICE self& operator-=(index_t n) { return *this += -n; }
  STRIDEWISE_HOST_DEVICE self& operator++() { return *this += 1; }
  STRIDEWISE_HOST_DEVICE self& operator--() { return *this -= 1; }
  STRIDEWISE_HOST_DEVICE self operator++(int) { return ++*this - 1; }
  STRIDEWISE_HOST_DEVICE self operator--(int) { return --*this + 1; }

  STRIDEWISE_HOST_DEVICE friend self operator+(self p, index_t n) { return p += n; }
  STRIDEWISE_HOST_DEVICE friend self operator+(index_t n, self p) { return p += n; }
  STRIDEWISE_HOST_DEVICE friend self operator-(self p, index_t n) { return p -= n; }
  STRIDEWISE_HOST_DEVICE friend index_t operator-(self a, self b) { return a.byte() - b.byte(); }

  STRIDEWISE_HOST_DEVICE friend constexpr bool operator==(self a, self b) { return a.at_ == b.at_; }
  STRIDEWISE_HOST_DEVICE friend bool operator<(self a, self b) { return a.byte() < b.byte(); }
  STRIDEWISE_HOST_DEVICE friend bool operator>(self a, self b) { return b < a; }
  STRIDEWISE_HOST_DEVICE friend bool operator<=(self a, self b) { return !(b < a); }
  STRIDEWISE_HOST_DEVICE friend bool operator>=(self a, self b) { return !(a < b); }
  friend std::strong_ordering operator<=>(self a, self b) { return a.byte() <=> b.byte(); }

  template <class Char, class Traits>
  friend auto& operator<<(std::basic_ostream<Char, Traits>& out, self p) {
    return out << (std::is_const_v<Void> ? "const_byte_ptr{" : "byte_ptr{") << p.at_ << '}';
  }

 private:
  STRIDEWISE_HOST_DEVICE auto* byte() const {
    return static_cast<detail::const_like<Void, std::byte>*>(at_);
  }

  Void* at_ = nullptr;
};

using byte_ptr = basic_byte_ptr<void>;
using const_byte_ptr = basic_byte_ptr<const void>;

/// A pointer over the single bytes from `p` on. For a wider type, write `with_hint<H>(p.as<T>())`.
template <load_hint Hint, class Void>
STRIDEWISE_HOST_DEVICE auto with_hint(basic_byte_ptr<Void> p) {
  return with_hint<Hint>(p.template as<std::byte>());
}
template <store_hint Hint, class Void>
STRIDEWISE_HOST_DEVICE auto with_hint(basic_byte_ptr<Void> p) {
  return with_hint<Hint>(p.template as<std::byte>());
}

}  // namespace stridewise
