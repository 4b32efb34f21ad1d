#pragma once

#include <stridewise/device.hpp>

#include <optional>

namespace stridewise::file_sort {

/// Bytes that some work needs, or that it may have.
struct footprint {
  index_t host = 0;
  index_t device = 0;
  index_t largest_on_device = 0;

  bool within(const footprint& budget) const {
    return host <= budget.host && device <= budget.device &&
           largest_on_device <= budget.largest_on_device;
  }

  footprint eighths(index_t count) const {
    return {host / 8 * count, device / 8 * count, largest_on_device};
  }
};

/// What the program itself needs, with its small buffers.
inline constexpr index_t program_bytes = 8 << 20;
inline constexpr index_t least_cap = 10 << 20;

/// Lowers the number of threads until their stacks take at most a quarter of any resource limit.
void keep_threads_within_limits();

/// The host memory that data may take: within `cap`, and within what is left of the machine's
/// memory, the process's control groups and its resource limits.
index_t host_budget(std::optional<index_t> cap);

footprint budget_on(device where, std::optional<index_t> cap);

/// Of work that keeps `host_bytes` on the host alone. Its operands are on the host too, and with
/// its scratch they take `working_bytes` of the device.
footprint footprint_on(device where, index_t host_bytes, index_t operand_bytes,
                       index_t working_bytes);

/// The greatest count from 0 to `limit` that `fits`, which holds for all below it too.
template <class Fits>
index_t most_that_fit(index_t limit, Fits fits) {
  index_t most = 0;
  while (most < limit) {
    const index_t tried = limit - (limit - most) / 2;
    fits(tried) ? most = tried : limit = tried - 1;
  }
  return most;
}

}  // namespace stridewise::file_sort
