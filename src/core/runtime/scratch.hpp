#pragma once

#include "core/runtime/backend.hpp"

namespace stridewise::detail {

/// Scratch for one call, from the caller's allocator or else the pool. Release it once the work
/// that uses it is queued. Throws `out_of_memory`.
allocation borrow_scratch(const char* call, backend& device, index_t bytes);

/// Scratch that may outlive the queue.
allocation keep_scratch(const char* call, backend& device, index_t bytes);

/// Pageable host memory. Throws `out_of_memory`.
allocation allocate_on_host(const char* call, index_t bytes);

}  // namespace stridewise::detail
