#pragma once

#include <stridewise/detail/standard.hpp>

namespace stridewise {

/// Where a view's memory is known to be.
enum class memory_kind : std::uint8_t {
  unknown,  ///< From a raw pointer: a CUDA queue asks the driver, others take it for the host's.
  host,
  cuda,
  opencl,  ///< A buffer, which has no address.
};

}  // namespace stridewise
