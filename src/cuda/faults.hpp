#pragma once

#include "core/jobs/fault.hpp"
#include "cuda/runtime.hpp"

#include <cstdint>
#include <memory>

namespace stridewise::detail::cuda {

/// Pinned host memory where kernels leave the first fault that they find.
struct fault_record {
  fault_report first;
  stream_id stream =
      0;  ///< Whose it is, since a dead stream's handle goes to the next. 0 in graphs.
  std::uint64_t time = 0;  ///< On the GPU's clock.
};

/// What a kernel needs to `raise` a fault.
struct fault_sink {
  fault_record* record = nullptr;
  stream_id stream = 0;
  call_name call;
  bool asserts = false;
};

struct record_slot;

/// The faults that a stream's `wait` reports. Its record outlives a queue that wraps it, which may
/// be gone before the work runs. Nothing tells on which stream a graph is replayed, so all the
/// graphs of a device share one more record.
class fault_log {
 public:
  /// The stream's context is current, here and in `sink` and `take`.
  fault_log(int device, cudaStream_t stream);

  fault_sink sink(const call_name& call, bool asserts) const;
  /// The stream has been waited for. It `may_replay` graphs if its handle is known outside.
  fault_report take(bool may_replay) const;
  /// The stream has been waited for, and will run nothing more.
  void end_of_stream();

 private:
  struct releaser {
    void operator()(record_slot* slot) const;
  };
  struct shared_record {
    std::unique_ptr<record_slot, releaser> slot;
    fault_record* on_device;
  };

  static shared_record record_of(int device, cudaStream_t stream, void* context);

  cudaStream_t stream_;
  shared_record own_;
  shared_record of_graphs_;
};

}  // namespace stridewise::detail::cuda
