#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/standard.hpp>
#include <stridewise/float16.hpp>

// CUDA's own element types, declared so that they map to a dtype without CUDA's headers.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
struct float2;
struct double2;

namespace stridewise {

/// An element type, known at run time.
enum class dtype : std::uint8_t {
  opaque,  ///< Any other trivially copyable type: it can be moved, but has no order.
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  time64,  ///< An `int64` whose least value orders as NaN, like NumPy's NaT.
};

namespace detail {

enum class number_kind : std::uint8_t { none, boolean, signed_, unsigned_, real, complex, time };

struct dtype_facts {
  const char* name;
  index_t size;
  number_kind kind;
};

/// One row for each `dtype`, in its order.
inline constexpr dtype_facts dtype_table[] = {
    {"opaque", 0, number_kind::none},       {"bool", 1, number_kind::boolean},
    {"int8", 1, number_kind::signed_},      {"int16", 2, number_kind::signed_},
    {"int32", 4, number_kind::signed_},     {"int64", 8, number_kind::signed_},
    {"uint8", 1, number_kind::unsigned_},   {"uint16", 2, number_kind::unsigned_},
    {"uint32", 4, number_kind::unsigned_},  {"uint64", 8, number_kind::unsigned_},
    {"float16", 2, number_kind::real},      {"bfloat16", 2, number_kind::real},
    {"float32", 4, number_kind::real},      {"float64", 8, number_kind::real},
    {"complex64", 8, number_kind::complex}, {"complex128", 16, number_kind::complex},
    {"time64", 8, number_kind::time},
};

constexpr number_kind kind_of(dtype type) { return dtype_table[static_cast<int>(type)].kind; }

constexpr bool is_integer(dtype type) {
  return kind_of(type) == number_kind::signed_ || kind_of(type) == number_kind::unsigned_;
}

constexpr bool is_complex(dtype type) { return kind_of(type) == number_kind::complex; }

/// The first dtype of a kind and size, or `opaque`.
constexpr dtype find_dtype(number_kind kind, index_t size) {
  int row = 0;
  for (const dtype_facts& facts : dtype_table) {
    if (facts.kind == kind && facts.size == size) return static_cast<dtype>(row);
    ++row;
  }
  return dtype::opaque;
}

/// The type of each part of a complex number. Any other type is its own.
constexpr dtype part_of(dtype type) {
  if (!is_complex(type)) return type;
  return type == dtype::complex64 ? dtype::float32 : dtype::float64;
}

template <class T>
concept complex_like = std::floating_point<typename T::value_type> &&
                       sizeof(T) == 2 * sizeof(typename T::value_type) &&
                       requires(const T& z) { z.real() + z.imag(); };

template <class T, class... Choices>
concept one_of = (std::same_as<T, Choices> || ...);

template <class T>
constexpr dtype deduce_dtype() {
  if constexpr (std::is_enum_v<T>) {
    return deduce_dtype<std::underlying_type_t<T>>();
  } else if constexpr (std::same_as<T, bool>) {
    return dtype::boolean;
  } else if constexpr (std::integral<T>) {
    return find_dtype(std::is_signed_v<T> ? number_kind::signed_ : number_kind::unsigned_,
                      sizeof(T));
  } else if constexpr (one_of<T, float16, __half>) {
    return dtype::float16;
  } else if constexpr (one_of<T, bfloat16, __nv_bfloat16>) {
    return dtype::bfloat16;
  } else if constexpr (one_of<T, float, double>) {
    return find_dtype(number_kind::real, sizeof(T));
  } else if constexpr (complex_like<T> || one_of<T, float2, double2>) {
    return find_dtype(number_kind::complex, sizeof(T));
  } else {
    return dtype::opaque;
  }
}

}  // namespace detail

/// Every `dtype`, `opaque` first.
inline constexpr auto all_dtypes = [] {
  std::array<dtype, std::extent_v<decltype(detail::dtype_table)>> types{};
  for (std::size_t row = 0; row < types.size(); ++row) types[row] = static_cast<dtype>(row);
  return types;
}();

#ifndef __CUDACC_RTC__
/// The name of a type as NumPy spells it, such as "float32".
constexpr std::string_view name_of(dtype type) {
  return detail::dtype_table[static_cast<int>(type)].name;
}
#endif

/// The bytes in one element; 0 for `dtype::opaque`, whose size is kept by the view.
constexpr index_t size_of(dtype type) { return detail::dtype_table[static_cast<int>(type)].size; }

/// Maps a C++ type to its `dtype` by size and kind. Specialise it for a type of your own.
template <class T>
struct dtype_of {
  static constexpr dtype value = detail::deduce_dtype<T>();
};

template <class T>
inline constexpr dtype dtype_of_v = dtype_of<std::remove_cv_t<T>>::value;

}  // namespace stridewise
