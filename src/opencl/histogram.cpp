#include "core/jobs/histogram.hpp"
#include "opencl/chunks.hpp"
#include "opencl/jobs.hpp"

#include <algorithm>

namespace stridewise::detail::opencl {
namespace {

/// Each pass reads all the indices, and gains nothing unless it hits its cache lines several times.
index_t passes_for(const histogram_job& job) {
  const index_t passes = divide_up(job.bins.extent * job.counts.element_size, bin_window_bytes);
  return passes <= most_histogram_passes && job.indices.length >= job.bins.extent ? passes : 1;
}

}  // namespace

template <>
index_t scratch_bytes(stream& /*on*/, const histogram_job& /*job*/) {
  return 0;
}

template <>
void run(stream& on, const histogram_job& job, address /*scratch*/) {
  const local_array counters{on, most_local_counters, sizeof(uint)};
  const built_kernel& kernel =
      on.kernel(chunk_variant(on, {"histogram.cl", "histogram", counters.added_to({}),
                                   histogram_items, 0, counters.bytes}));
  const index_t length = job.indices.length;
  const index_t chunk = chunk_of_tiles(on, fewest_counted_tiles * kernel.tile(), length);
  const index_t bins = job.bins.extent;
  const index_t window = divide_up(bins, passes_for(job));
  for (index_t first = 0; first < bins; first += window) {
    on.launch(kernel, divide_up(length, chunk), job.indices.origin, shape_of(job.indices), chunk,
              job.counts.origin + first * job.counts.stride, job.counts.stride, axis_of(job.bins),
              bin_window{first, std::min(window, bins - first)}, on.notes_buffer(),
              on.expect_fault(fault::bad_index, job.call));
  }
}

}  // namespace stridewise::detail::opencl
