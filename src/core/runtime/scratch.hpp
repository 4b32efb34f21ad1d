#pragma once

#include "core/runtime/backend.hpp"

#include <new>

namespace stridewise::detail {

/// Lays the parts of a scratch block out one after another, before the block exists.
class scratch_layout {
 public:
  /// Returns the offset of a new part. Throws `out_of_memory` if no memory could be so large.
  index_t add(index_t count, index_t element_size = 1);
  index_t bytes() const { return bytes_; }

 private:
  index_t bytes_ = 0;
};

/// Stands for a scratch block while its size is worked out. Sizes depend on no address.
inline address unplaced_scratch() {
  alignas(16) static constexpr std::byte somewhere{};
  return address_of(&somewhere);
}

/// Scratch for one call, from the caller's allocator or else the pool. Release it once the work
/// that uses it is queued. Throws `out_of_memory`.
allocation borrow_scratch(const char* call, backend& device, index_t bytes);

/// Scratch that may outlive the queue.
allocation keep_scratch(const char* call, backend& device, index_t bytes);

/// Calls `work`, and turns a failure of `new` in it into `out_of_memory`.
template <class Work>
auto guarding_heap(const char* call, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw out_of_memory(message(call, ": out of host memory"));
  }
}

/// Pageable host memory. Throws `out_of_memory`.
allocation allocate_on_host(const char* call, index_t bytes);

}  // namespace stridewise::detail
