#pragma once

#include <stridewise/stridewise.hpp>

#include <cuda_runtime_api.h>

#include <cstdint>
#include <string>

namespace benchmarks {

namespace sw = stridewise;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw sw::device_error(cudaGetErrorString(status));
}

/// Calls `f` with a zero of the C++ type of `type`, which is one that the peers are compiled for.
template <class Function>
void with_key_type(sw::dtype type, Function f) {
  if (type == sw::dtype::uint8) return f(std::uint8_t{});
  if (type == sw::dtype::uint16) return f(std::uint16_t{});
  if (type == sw::dtype::uint32) return f(std::uint32_t{});
  if (type == sw::dtype::uint64) return f(std::uint64_t{});
  if (type == sw::dtype::float32) return f(float{});
  if (type == sw::dtype::float64) return f(double{});
  throw sw::error("keys are " + std::string{name_of(type)} +
                  ", but the benchmark takes unsigned integers, float32 or float64");
}

enum class distribution : std::uint8_t {
  positions,  ///< 0, 1, 2, ...
  uniform,
  normal,
  log_normal,  ///< exp(2 x) for a normal x
  unit,        ///< uniform in [0, 1)
  zipf,        ///< ranks up to 2^24, each as frequent as 1 / rank
  two_distinct,
  thousand_distinct,
  million_distinct,
  and_of_four,
  small,       ///< uniform below 2^20
  timestamps,  ///< seconds of a year or nanoseconds of a week, busier by day, in no order
  sorted,
  reversed,
  nearly_sorted,  ///< sorted, with one key in a hundred replaced at random
  half_equal,
  morton,          ///< of points in 64 normal clusters of many widths, in three dimensions
  tile_and_depth,  ///< one of 8,160 screen tiles, busier in the middle, above a float's bits

  // Built to mislead a sample or to overfill buckets:
  comb,            ///< every 256th key is spread widely, and the rest lie close together
  outliers,        ///< close together, but for some 64 keys that a sample misses
  every_scale,     ///< a random word shifted right by a random count
  tight_clusters,  ///< clusters of about 3,000 keys that differ in their low 8 bits
  long_runs,       ///< each value some 20,000 times: just more than a block sorts
  fractal,         ///< each pair of bits is 0 or 3, and 0 three times in four
};

/// `keys` are dense device memory.
void generate(sw::queue& q, const sw::any_view& keys, distribution kind, std::uint64_t seed);

/// Both are device memory of rank 1.
bool equal(sw::queue& q, const sw::any_const_view& a, const sw::any_const_view& b);

}  // namespace benchmarks
