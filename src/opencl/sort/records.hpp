#pragma once

#include "core/jobs/sort.hpp"
#include "opencl/compile/kernel_variant.hpp"
#include "opencl/runtime/api.hpp"

// How a sort's job chooses among the variants of `kernels/records.clh`.

namespace stridewise::detail::opencl {

/// Whether the payload is one aligned word of 4 or 8 bytes.
inline bool has_word_payload(const sort_job& job) {
  return job.payload.count == 1 && job.payload.size >= 4;
}

/// What a payload takes on chip.
inline index_t payload_slot_size(const sort_job& job) {
  if (job.payload.count == 0) return 0;
  return has_word_payload(job) ? job.payload.size : sort_job::max_payload;
}

inline macros key_macros(const sort_job& job) {
  const macros keys = macros{}.with("BITS", word_type(job.key_size));
  return job.stable ? keys.with("STABLE") : keys;
}

inline macros record_macros(const sort_job& job) {
  if (job.payload.count == 0) return key_macros(job);
  const macros records = key_macros(job).with("PAYLOAD", word_type(payload_slot_size(job)));
  return has_word_payload(job) ? records : records.with("PAYLOAD_BYTES");
}

inline cl_int payload_size(const sort_job& job) { return static_cast<cl_int>(job.payload.bytes()); }

}  // namespace stridewise::detail::opencl
