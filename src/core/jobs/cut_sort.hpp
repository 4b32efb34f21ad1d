#pragma once

#include "core/jobs/select.hpp"
#include "core/jobs/sort.hpp"

namespace stridewise::detail {

/// The sort of a job's whole lanes that keeps as many records as the job writes. They are the
/// job's results if they start at place k - `kept`, and it has no groups.
inline sort_job cut_sort_of(const select_job& job) {
  sort_job sort;
  sort.shape = job.shape;
  sort.key_size = job.key_size;
  sort.order = job.order;
  sort.stable = true;
  sort.keys_in = job.keys;
  sort.keys_out = job.values;
  sort.payload = {job.index_size, 1};
  sort.payload_out = job.indices;
  sort.kept = job.written == selection::last ? 1 : job.k;
  return sort;
}

}  // namespace stridewise::detail
