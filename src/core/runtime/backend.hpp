#pragma once

#include "core/jobs/all.hpp"

#include <stridewise/array.hpp>
#include <stridewise/device.hpp>
#include <stridewise/queue.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

namespace stridewise::detail {

/// How a queue's device stands to some memory.
enum class reach : std::uint8_t {
  direct,    ///< Its kernels can use it.
  transfer,  ///< Pageable host memory, which only `backend::transfer` can use.
  none,      ///< Another device's.
};

/// One queue's worth of a device. Core has checked every argument.
class backend {
 public:
  backend(stridewise::device device, std::shared_ptr<scratch_allocator> callers_allocator)
      : device_(device), callers_allocator_(std::move(callers_allocator)) {}
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  stridewise::device device() const { return device_; }
  /// Asks the driver only once, since that takes far longer than a launch.
  const device_limits& limits() {
    if (!limits_) limits_ = device_.limits();
    return *limits_;
  }
  /// Null unless the caller supplied one.
  const std::shared_ptr<scratch_allocator>& callers_allocator() const { return callers_allocator_; }

  /// The vendor's handle of the queue.
  virtual void* native() const = 0;
  virtual void wait() = 0;
  /// Returns the first fault of work that has been waited for, and forgets it.
  virtual fault_report take_fault() = 0;
  /// Does both, and throws that fault.
  void wait_and_report() {
    wait();
    report(take_fault());
  }
  /// Does what a queue's destructor must: waits, if the work is the queue's own.
  virtual void close() noexcept = 0;

  virtual memory_kind memory() const = 0;
  virtual reach reach_of(address place) const = 0;
  /// Whether another process can map this memory of the device's, as MPI may want to.
  virtual bool can_share(address /*place*/) const { return false; }
  /// Makes this the thread's current device, for other libraries, while the result is kept.
  virtual std::shared_ptr<void> make_current() const { return {}; }
  /// Whether kernels may read this memory of the device's, as they do even an output.
  virtual bool can_read(address /*place*/) const { return true; }
  /// Memory that may outlive this object, aligned to 256 bytes; null if there is not enough.
  virtual std::shared_ptr<void> allocate(index_t bytes) = 0;
  virtual scratch_allocator& pool() = 0;
  /// Throws `argument_error` if it can tell that what a caller's allocator returned will not do.
  virtual void check_scratch(const char* /*call*/, address /*start*/, index_t /*bytes*/) const {}

  /// Calls `jobs`, which asks for all the jobs of one call and for no transfer. A back end that can
  /// fail to prepare a job queues none before it has prepared them all.
  virtual void queue_together(const std::function<void()>& jobs) { jobs(); }

  /// Copies dense bytes, one side of which is pageable host memory, and waits for them.
  virtual void transfer(address from, address to, index_t bytes) = 0;

  /// Throws `limit_error` if the device cannot run the job.
  virtual index_t scratch_bytes(any_job job) const = 0;
  /// Queues the job, with the scratch that it needs.
  virtual void run(any_job job, address scratch) = 0;

  /// The bytes in the narrowest integers that it computes with: 1 or 4.
  virtual index_t narrowest_accumulator() const = 0;
  /// Whether it can follow indices that repeat one after another. If not, core sorts them first.
  virtual bool scatters_in_order() const { return false; }
  virtual sort_limits limits_of_sort(index_t element_size) const = 0;
  virtual select_limits limits_of_select(const selection_size& size) const = 0;

 private:
  stridewise::device device_;
  std::optional<device_limits> limits_;
  std::shared_ptr<scratch_allocator> callers_allocator_;
};

/// For a back end's `scratch_bytes`: `bytes_of(job)` with the job's own type, if it takes scratch.
template <class Function>
index_t visit_for_scratch(any_job job, Function bytes_of) {
  return std::visit(
      [&]<class Job>(const Job* own) -> index_t {
        if constexpr (takes_scratch<Job>) return bytes_of(*own);
        return 0;
      },
      job);
}

}  // namespace stridewise::detail
