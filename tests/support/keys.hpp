#pragma once

#include <stridewise/stridewise.hpp>

#include <array>
#include <cstdint>
#include <random>

inline constexpr std::array key_types{
    stridewise::dtype::boolean, stridewise::dtype::int8,     stridewise::dtype::int16,
    stridewise::dtype::int32,   stridewise::dtype::int64,    stridewise::dtype::uint8,
    stridewise::dtype::uint16,  stridewise::dtype::uint32,   stridewise::dtype::uint64,
    stridewise::dtype::float16, stridewise::dtype::bfloat16, stridewise::dtype::float32,
    stridewise::dtype::float64, stridewise::dtype::time64};

inline constexpr std::array complex_types{stridewise::dtype::complex64,
                                          stridewise::dtype::complex128};

inline constexpr std::array integer_types{stridewise::dtype::int8,  stridewise::dtype::uint8,
                                          stridewise::dtype::int16, stridewise::dtype::uint16,
                                          stridewise::dtype::int32, stridewise::dtype::uint32,
                                          stridewise::dtype::int64, stridewise::dtype::uint64};

bool is_unsigned(stridewise::dtype type);
bool is_complex(stridewise::dtype type);

/// The widths of a floating-point type's fields; both are 0 for other types.
struct float_fields {
  int exponent = 0;
  int mantissa = 0;
};

float_fields fields_of(stridewise::dtype type);

/// Patterns of bits, whatever type they are read as.
enum class pattern : std::uint8_t {
  uniform,
  specials,  ///< Zeros, infinities and NaNs of both signs, and the extreme integers.
  normal_reals,
  all_equal,
  two_values,
  thousand_values,
  runs_of_fifty,
  half_equal,
  small_numbers,
  rare_outliers,
  powers_of_two,
  heavy_tail,
  sparse_bits,
  tight_clusters,  ///< Far apart, and within each only the lowest bits differ.
  ascending,
  descending,
  sawtooth,
};

inline constexpr int pattern_count = static_cast<int>(pattern::sawtooth) + 1;

/// Fills a view in host memory. Imaginary parts get a pattern of their own, chosen at random.
void fill_keys(const stridewise::any_view& keys, pattern kind, std::mt19937_64& random);
