#pragma once

#include "keys.hpp"

#include <cstddef>
#include <cstdint>
#include <string>

// The peers at their best: scratch allocated beforehand, 32-bit counts, and no wait for the device.

namespace benchmarks {

/// Dense keys on the device, with a 32-bit value for each unless `values` is null.
struct records {
  sw::any_view keys;
  std::uint32_t* values;
};

std::string peer_version();

/// Enough for either peer.
sw::index_t peer_scratch_bytes(const records& data);

/// Sorts by the low `bits` between `data` and `spare`, and returns the one that holds the result.
records cub_sort(sw::queue& q, const records& data, const records& spare, int bits,
                 sw::view<std::byte> scratch);

/// Sorts in place, through an iterator that steps by the stride of `keys`.
void thrust_sort(sw::queue& q, sw::view<float> keys, sw::view<std::byte> scratch);

}  // namespace benchmarks
