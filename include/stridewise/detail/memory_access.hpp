#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/require.hpp>
#include <stridewise/detail/standard.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct __half2;
struct __nv_bfloat162;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

// The few operations on raw addresses that all pointers and views are built from.

namespace stridewise::detail {

/// `To`, made const if `From` is.
template <class From, class To>
using const_like = std::conditional_t<std::is_const_v<From>, const To, To>;

/// Whether `To` is `From`, perhaps with const added.
template <class From, class To>
concept same_or_more_const = std::same_as<From, To> || std::same_as<const From, To>;

/// Whether a pointer to `Derived` converts to one to `Base`, which would then take the wrong steps.
template <class Derived, class Base>
concept sliced_by = std::is_base_of_v<Base, Derived> && sizeof(Derived) != sizeof(Base);

/// CUDA's pairs of 16-bit floats have copy constructors, but those only copy the bytes.
template <class T>
concept bitwise_copyable =
    std::is_trivially_copyable_v<T> || std::same_as<const T, const __half2> ||
    std::same_as<const T, const __nv_bfloat162>;

/// `std::is_constant_evaluated`, for device code too.
STRIDEWISE_HOST_DEVICE constexpr bool at_compile_time() {
  return __builtin_is_constant_evaluated();
}

template <class T>
STRIDEWISE_HOST_DEVICE constexpr T* add_bytes(T* pointer, index_t distance) {
  if (at_compile_time()) {
    require(distance % index_t{sizeof(T)} == 0, "a constant expression moves by whole elements");
    return pointer + distance / index_t{sizeof(T)};
  }
  return reinterpret_cast<T*>(reinterpret_cast<const_like<T, std::byte>*>(pointer) + distance);
}

template <class T>
STRIDEWISE_HOST_DEVICE constexpr index_t bytes_between(const T* from, const T* to) {
  if (at_compile_time()) return (to - from) * index_t{sizeof(T)};
  return reinterpret_cast<const std::byte*>(to) - reinterpret_cast<const std::byte*>(from);
}

template <class T>
STRIDEWISE_HOST_DEVICE void require_aligned(const char* call, const void* pointer) {
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(pointer) % alignof(T);
  require(excess == 0, call, ": the address is ", excess, " bytes past a multiple of ", alignof(T),
          ", the element's alignment; load and store on a view or a byte_ptr take any address");
}

/// Returns `pointer`, after checking its alignment in a debug build.
template <class T>
STRIDEWISE_HOST_DEVICE constexpr T* debug_aligned(const char* call, T* pointer) {
  if (debug_checks && !at_compile_time()) require_aligned<T>(call, pointer);
  return pointer;
}

/// Room for a `T` that needs no default constructor.
template <class T>
union uninitialised {
  STRIDEWISE_HOST_DEVICE constexpr uninitialised() : first() {}
  STRIDEWISE_HOST_DEVICE constexpr ~uninitialised() {}

  std::byte first;
  T value;
};

template <class T>
STRIDEWISE_HOST_DEVICE T load_bytes(const void* from) {
  static_assert(bitwise_copyable<T>, "only a trivially copyable type can be loaded");
  uninitialised<T> room;
  std::memcpy(static_cast<void*>(&room), from, sizeof(T));
  return room.value;
}

template <class T>
STRIDEWISE_HOST_DEVICE void store_bytes(void* to, const T& value) {
  static_assert(bitwise_copyable<T>, "only a trivially copyable type can be stored");
  std::memcpy(to, &value, sizeof(T));
}

}  // namespace stridewise::detail
