#pragma once

#include <stridewise/device.hpp>

#include <cstddef>
#include <memory>

namespace stridewise {

/// Supplies a queue's scratch memory in place of the library's pool.
class scratch_allocator {
 public:
  virtual ~scratch_allocator() = default;

  /// Returns memory on the queue's device, aligned to 16 bytes, that work queued from now on may
  /// use; for OpenCL, a `cl_mem` of the queue's context. To refuse, return null or throw
  /// `std::bad_alloc`.
  virtual void* allocate(std::size_t bytes) = 0;

  /// Called once the work that uses `memory` is queued, which on a GPU is before it has run. Only
  /// work that runs later may reuse the memory.
  virtual void deallocate(void* memory, std::size_t bytes) noexcept = 0;
};

class queue;

namespace detail {

class backend;

/// Throws `argument_error` if `q` was moved from.
const std::shared_ptr<backend>& backend_of(const queue& q);

}  // namespace detail

/// Runs calls on one device, in order. A CUDA or OpenCL queue is asynchronous; a CPU queue
/// finishes each call before it returns. One thread may use a queue at a time.
class queue {
 public:
  /// With no `allocator`, scratch memory comes from a pool of the queue's own.
  explicit queue(stridewise::device device, std::shared_ptr<scratch_allocator> allocator = {});
  /// For the library's own use.
  explicit queue(std::shared_ptr<detail::backend> backend);

  /// Any call on a queue that was moved from throws `argument_error`.
  queue(queue&&) noexcept = default;
  queue& operator=(queue&& other) noexcept;

  /// Waits for queued work, unless the queue wraps one of the caller's.
  ~queue();

  stridewise::device device() const;

  /// Returns when all queued work is done. Throws `device_error` if any of it failed, and
  /// `index_error`, once, for the first of it that met an index or a segment offset out of range.
  void wait();

 private:
  friend const std::shared_ptr<detail::backend>& detail::backend_of(const queue& q);

  std::shared_ptr<detail::backend> backend_;
};

}  // namespace stridewise
