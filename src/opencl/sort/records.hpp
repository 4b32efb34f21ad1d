#pragma once

#include "core/jobs.hpp"
#include "opencl/arguments.hpp"

#include <stridewise/detail/require.hpp>

#include <string>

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

inline std::string key_defines(const sort_job& job) {
  return message(" -DBITS=", word_type(job.key_size), job.stable ? " -DSTABLE" : "");
}

inline std::string record_defines(const sort_job& job) {
  if (job.payload.count == 0) return key_defines(job);
  return message(key_defines(job), " -DPAYLOAD=", word_type(payload_slot_size(job)),
                 has_word_payload(job) ? "" : " -DPAYLOAD_BYTES");
}

inline cl_int payload_size(const sort_job& job) { return static_cast<cl_int>(job.payload.bytes()); }

}  // namespace stridewise::detail::opencl
