#pragma once

#include "core/jobs/indexed_axis.hpp"
#include "cuda/block/thread.cuh"
#include "cuda/faults.hpp"

#include <cstdint>

// What `assert` calls. A release build does not declare it.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-*)
extern "C" __device__ void __assertfail(const char* message, const char* file, unsigned line,
                                        const char* function, std::size_t character_size);

namespace stridewise::detail::cuda {

/// Records a fault, unless an earlier one is waiting. Threads of one kernel may overwrite each
/// other's, which then differ only in their value.
__device__ inline void raise(const fault_sink& sink, const fault& found) {
  fault_record& record = *sink.record;
  volatile fault::cause& kind = record.first.found.kind;
  if (!sink.asserts && kind != fault::none && record.stream == sink.stream) return;

  fault& own = record.first.found;
  own.is_signed = found.is_signed;
  own.value = found.value;
  own.extent = found.extent;
  own.position = found.position;
  own.previous = found.previous;
  record.first.call = sink.call;
  record.stream = sink.stream;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(record.time));
  __threadfence_system();
  kind = found.kind;
  if (sink.asserts) {
    __assertfail(found.kind == fault::bad_index ? "an index is out of range"
                                                : "a segment offset is out of order or range",
                 "stridewise", 0, record.first.call.text, 1);
  }
}

/// Each thread of a warp gives an index that is out of range, or else 0, which never is.
__device__ inline void raise_stray_index(const fault_sink& sink, const indexed_axis& axis,
                                         index_t stray) {
  // The record is across the bus, so one thread is enough.
  const warp_mask with_strays = warp_ballot(stray != 0);
  if (stray != 0 && count_before(with_strays) == 0) raise(sink, axis.out_of_range(stray));
}

}  // namespace stridewise::detail::cuda
