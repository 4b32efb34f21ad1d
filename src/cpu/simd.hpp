#pragma once

#include <cstddef>
#include <cstdint>

namespace stridewise::detail::cpu {

/// Asks for the memory `distance` bytes from `place`, which may not exist.
inline void prefetch_beside(const void* place, std::ptrdiff_t distance) {
  const std::uintptr_t wanted = reinterpret_cast<std::uintptr_t>(place) + distance;
  __builtin_prefetch(reinterpret_cast<const void*>(wanted));  // NOLINT(performance-no-int-to-ptr)
}

/// The same for so many `bytes` from there on.
inline void prefetch_bytes(const void* place, std::size_t distance, std::size_t bytes) {
  for (std::size_t line = 0; line < bytes; line += 64) {
    prefetch_beside(place, static_cast<std::ptrdiff_t>(distance + line));
  }
}

/// The processor would not cross into the next page by itself.
inline void prefetch_next_page(const void* first, std::size_t bytes) {
  prefetch_bytes(first, 4096, bytes);
}

#if defined(__x86_64__) && !defined(__AVX2__)

template <class Function>
[[gnu::target("avx2,bmi2"), gnu::flatten]] void call_with_avx2(const Function& f) {
  f();
}

/// Calls `f`, whose loops are compiled once more for wider vectors, which it uses if the processor
/// has them. No operation is fused or reordered, so the results are the same.
template <class Function>
void with_wide_vectors(const Function& f) {
  __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? call_with_avx2(f) : f();
}

#else

template <class Function>
void with_wide_vectors(const Function& f) {
  f();
}

#endif

}  // namespace stridewise::detail::cpu
