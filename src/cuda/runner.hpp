#pragma once

#include "cuda/faults.hpp"

#include <stridewise/detail/layout.hpp>

#include <cuda_runtime_api.h>

#include <memory>

namespace stridewise::detail::cuda {

/// Where a job's kernels go. The stream's context is current.
struct destination {
  cudaStream_t stream;
  const fault_log* log;
  bool asserts;

  /// The argument for a kernel that may find a fault.
  fault_sink faults_of(const char* call) const { return log->sink(call, asserts); }
};

/// The kernels for one kind of job, in one context. Queues on any threads share it.
template <class Job>
class runner {
 public:
  runner() = default;
  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;
  virtual ~runner() = default;

  virtual index_t scratch_bytes(const Job& /*job*/) const { return 0; }
  virtual void run(const Job& job, address scratch, const destination& on) const = 0;
};

template <class Job>
using loaded = std::unique_ptr<const runner<Job>>;

/// Loads the kernels into the current context. The file that is named after a job specialises this.
template <class Job>
loaded<Job> load(int device);

}  // namespace stridewise::detail::cuda
