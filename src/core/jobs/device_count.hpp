#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/layout.hpp>

#include <cstdint>

namespace stridewise::detail {

/// A count that an earlier job leaves in the device's memory, as an aligned `int64`. A job that
/// takes one is planned for the most that it could be, so the host never waits to learn it.
struct device_count {
  address place;

  STRIDEWISE_HOST_DEVICE bool present() const { return place.base != nullptr; }

  /// Only where the job runs. The result is from 0 to `most`, whatever the memory holds, and is
  /// `most` if the count is absent.
  STRIDEWISE_HOST_DEVICE index_t read(index_t most) const {
    if (!present()) return most;
    const index_t count = *reinterpret_cast<const std::int64_t*>(place.pointer());
    if (count < 0) return 0;
    return count < most ? count : most;
  }
};

}  // namespace stridewise::detail
