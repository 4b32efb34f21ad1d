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
  if (type == sw::dtype::uint32) return f(std::uint32_t{});
  if (type == sw::dtype::uint64) return f(std::uint64_t{});
  if (type == sw::dtype::float32) return f(float{});
  if (type == sw::dtype::float64) return f(double{});
  throw sw::error("keys are " + std::string{name_of(type)} +
                  ", but the benchmark takes uint32, uint64, float32 or float64");
}

enum class distribution : std::uint8_t {
  uniform,
  normal,
  log_normal,
  thousand_distinct,
  million_distinct,
  all_equal,
  half_equal,
  sorted,
  positions,  ///< 0, 1, 2, ...
};

/// These work on dense device memory.
void generate(sw::queue& q, const sw::any_view& keys, distribution kind, std::uint64_t seed);
bool equal(sw::queue& q, const sw::any_const_view& a, const sw::any_const_view& b);

}  // namespace benchmarks
