#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/layout.hpp>
#include <stridewise/nd_range.hpp>
#include <stridewise/queue.hpp>

#include <limits>

// The checks on a launch, which are the same for every back end.

namespace stridewise::detail {

/// What a compiled kernel adds to its device's limits.
struct kernel_limits {
  index_t max_group_size = std::numeric_limits<index_t>::max();
  index_t local_memory_bytes = 0;  ///< What it takes before any is asked for.
};

/// The limits of the queue's device, which the queue remembers.
const device_limits& limits_of(const queue& q);

/// As `check`, against the queue's device and a kernel.
nd_range check_launch(const queue& q, const nd_range& range, const kernel_limits& kernel);

/// Throws `argument_error` unless the queue's kernels can use memory at `origin`.
void check_launch_argument(const queue& q, int position, address origin);

}  // namespace stridewise::detail
