#pragma once

#include <stridewise/detail/memory_access.hpp>

#include <cstddef>
#include <cstdint>

namespace stridewise::detail {

/// As `load_bytes`, but a GPU goes byte by byte only where it must.
template <class Integer>
STRIDEWISE_HOST_DEVICE Integer load_anywhere(const std::byte* from) {
#ifdef __CUDA_ARCH__
  if (reinterpret_cast<std::uintptr_t>(from) % sizeof(Integer) == 0) {
    return *reinterpret_cast<const Integer*>(from);
  }
#endif
  return load_bytes<Integer>(from);
}

}  // namespace stridewise::detail
