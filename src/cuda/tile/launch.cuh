#pragma once

#include "cuda/runtime.hpp"
#include "cuda/tile/plan.hpp"

#include <type_traits>

namespace stridewise::detail::cuda {

inline constexpr int slot_sizes[] = {4, 8, 16};

/// Calls `f` with the size of the slots for elements of `size` bytes, as a constant.
template <class Function>
auto with_slot_size(index_t size, Function f) {
  if (size == 16) return f(std::integral_constant<int, 16>{});
  if (size == 8) return f(std::integral_constant<int, 8>{});
  return f(std::integral_constant<int, 4>{});
}

/// Loads a kernel, and lets it have a tile with all its padding.
template <class Arguments>
void load_tile_kernel(void (*kernel)(Arguments)) {
  load_kernel(kernel, max_tile_bytes * 3 / 2);
}

/// A kernel that `starts_early` must itself wait for the one before it.
template <class Arguments>
void launch_tiles(void (*kernel)(Arguments), const Arguments& arguments, index_t shared_bytes,
                  cudaStream_t stream, bool starts_early = false) {
  launch_kernel(kernel, arguments.plan.blocks, tile_threads, static_cast<int>(shared_bytes), stream,
                arguments, starts_early);
}

}  // namespace stridewise::detail::cuda
