#pragma once

#include "core/jobs/sort.hpp"
#include "core/layout/scratch_layout.hpp"

#include <cstddef>

// A record is a key with its payload. These are the buffers that the sorts move records between.

namespace stridewise::detail::cuda {

/// Either is null if there is none. In an input, the payload is then the key's position, if any.
struct record_pointers {
  std::byte* keys = nullptr;
  std::byte* payload = nullptr;
};

/// The records of one lane.
struct record_columns {
  record_pointers first;
  index_t key_stride = 0;
  index_t payload_stride = 0;

  STRIDEWISE_HOST_DEVICE record_pointers after(record_pointers from, index_t records) const {
    return {from.keys + records * key_stride, from.payload + records * payload_stride};
  }
  STRIDEWISE_HOST_DEVICE strided_ptr<std::byte> keys_at(record_pointers at) const {
    return {at.keys, bytes{key_stride}};
  }
  STRIDEWISE_HOST_DEVICE strided_ptr<std::byte> payload_at(record_pointers at) const {
    return {at.payload, bytes{payload_stride}};
  }
};

/// The records of all lanes.
struct record_buffer {
  operand keys;
  operand payload;

  record_columns first_lane() const {
    return {{keys.origin.pointer(), payload.origin.pointer()}, keys.stride, payload.stride};
  }
};

/// How a job's payload moves. Positions travel in 32 bits where that is enough.
struct payload_format : words {
  payload_format() = default;
  explicit payload_format(const sort_job& job)
      : words(job.payload),
        widens(!job.payload_in.present() && size == 8 && job.shape.length <= index_t{1} << 32) {
    if (widens) size = 4;
  }

  bool widens = false;  ///< Whether they grow to 64 bits on their way to the output.
};

/// Whether the job writes any of what it reads.
inline bool is_in_place(const sort_job& job) {
  return job.payload_in.present() || job.keys_in.origin.pointer() == job.keys_out.origin.pointer();
}

/// Points `list` at room for `count` entries, after the `parts` that are in `scratch` already.
template <class T>
void take_list(address scratch, scratch_layout& parts, T*& list, index_t count) {
  list = reinterpret_cast<T*>((scratch + parts.add(count, sizeof(T))).pointer());
}

/// Room for an element of that size, if any, for each of the job's keys.
inline operand take_column(const sort_job& job, address scratch, scratch_layout& parts,
                           index_t element_size) {
  if (element_size == 0) return {};
  return dense_operand(job.shape, scratch + parts.add(job.shape.size(), element_size),
                       element_size);
}

}  // namespace stridewise::detail::cuda
