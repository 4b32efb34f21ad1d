#pragma once

#include <cstdint>

namespace stridewise {

/// Where a view's memory is known to be.
enum class memory_kind : std::uint8_t {
  unknown,  ///< From a raw pointer: a CUDA queue asks the driver, a CPU queue trusts it.
  host,
  cuda,
};

}  // namespace stridewise
