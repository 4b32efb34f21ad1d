#pragma once

#include "opencl/runtime/context.hpp"

#include <stridewise/queue.hpp>

#include <cstddef>

namespace stridewise::detail::opencl {

/// Keeps the largest buffer asked for. One is enough, because a call borrows one block, and the
/// next call's work runs after its own.
class buffer_pool final : public scratch_allocator {
 public:
  buffer_pool(const context& owner, cl_command_queue queue) : owner_(&owner), queue_(queue) {}

  void* allocate(std::size_t bytes) override {
    if (bytes > capacity_) {
      trim();
      buffer_ = create(static_cast<index_t>(bytes));
      capacity_ = buffer_ ? bytes : 0;
    }
    return buffer_.get();
  }

  void deallocate(void* /*memory*/, std::size_t /*bytes*/) noexcept override {}

  /// A buffer for any use. If there is no room, the pool gives up its own.
  owned<cl_mem> create(index_t bytes) {
    if (owned<cl_mem> buffer = owner_->create_buffer(bytes)) return buffer;
    trim();
    check(cl().clFinish(queue_), "running queued work");
    return owner_->create_buffer(bytes);
  }

 private:
  /// The driver frees the buffer once queued work is done with it.
  void trim() {
    buffer_ = nullptr;
    capacity_ = 0;
  }

  const context* owner_;
  cl_command_queue queue_;
  owned<cl_mem> buffer_;
  std::size_t capacity_ = 0;
};

}  // namespace stridewise::detail::opencl
