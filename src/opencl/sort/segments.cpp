#include "opencl/sort/segments.hpp"

#include "opencl/sort/on_chip.hpp"

namespace stridewise::detail::opencl {
namespace {

/// The same order as a stable job's, whose canonical codes are the plain ones.
sort_job made_stable(sort_job job) {
  if (job.stable) return job;
  job.stable = true;
  job.order = {.negative_flip = job.order.negative_flip,
               .flip = job.order.flip,
               .rotation = job.order.rotation,
               .mask = UINT64_MAX,
               .highest = UINT64_MAX};
  return job;
}

}  // namespace

segment_sort::segment_sort(stream& on, const sort_job& job, address scratch, scratch_layout& parts)
    : stable_(made_stable(job)),
      spacing_(job.shape.length == 0 ? 1 : on.kernel(short_segments_variant(stable_)).tile()),
      tile_segments_(scratch +
                     parts.add(count_tile_segments(job, spacing_), sizeof(tile_segment))) {
  if (job.shape.length > spacing_)
    longer_.emplace(on, job, digits_of(job), scratch, parts, tile_segments_, spacing_);
}

void segment_sort::run(stream& on) const {
  find_tile_segments(on, stable_, spacing_, tile_segments_);
  if (stable_.shape.length > 0) sort_short_segments(on, stable_, tile_segments_);
  if (longer_) longer_->run(on);
}

}  // namespace stridewise::detail::opencl
