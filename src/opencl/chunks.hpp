#pragma once

#include "opencl/runtime/stream.hpp"
#include "opencl/tuning.hpp"

#include <algorithm>
#include <string>

// For kernels in which a group works through a chunk of a long lane, as in `lane_chunk.clh`.

namespace stridewise::detail::opencl {

/// The multiple of `tile` that cuts `lanes` of this length into enough chunks for every processor.
inline index_t chunk_of_tiles(const stream& on, index_t tile, index_t length, index_t lanes = 1) {
  const index_t chunks = divide_up(chunks_for_a_processor * on.device().processors, lanes);
  return tile * std::min(divide_up(divide_up(length, tile), chunks), longest_chunk / tile);
}

/// An array in local memory, whose length is a power of two that the kernel knows as SLOTS.
struct local_array {
  /// It has up to `most` slots, and leaves a quarter of the memory free.
  local_array(const stream& on, index_t most, index_t slot_size)
      : slots(power_at_most(std::clamp<index_t>(
            on.device().limits.local_memory_bytes * 3 / 4 / slot_size, 2, most))),
        bytes(slots * slot_size) {}

  macros added_to(const macros& others) const {
    return others.with("SLOTS", std::to_string(slots));
  }

  index_t slots;
  index_t bytes;
};

/// As `serial_if_faster`, for a kernel that has as many items in either case.
inline kernel_variant chunk_variant(const stream& on, kernel_variant variant) {
  variant.serial_items = variant.items;
  return on.serial_if_faster(variant);
}

}  // namespace stridewise::detail::opencl
