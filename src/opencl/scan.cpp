// No group may wait for another. So unless the lanes alone keep the device busy, a scan reduces
// chunks of them, scans those results, and then scans each chunk.

#include "core/jobs/partials.hpp"
#include "opencl/arithmetic.hpp"
#include "opencl/jobs.hpp"
#include "opencl/reduce.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

#include <algorithm>

namespace stridewise::detail::opencl {
namespace {

kernel_variant variant_for(const stream& on, const arithmetic& math, bool one_tile) {
  const index_t items = items_for(math.value_size());
  kernel_variant variant =
      arithmetic_variant(on, "scan.cl", "scan", math, one_tile ? items : items / 2);
  return one_tile ? for_one_tile(variant) : variant;
}

tiling tiles_for(const scan_job& job, group_shape shape, const operand& starts = {}) {
  return tiles_along_lanes(job, job.shape.length, shape, tiling::to, starts);
}

index_t chunk_for(const stream& on, const scan_job& job) {
  const kernel_variant variant = variant_for(on, job.math, true);
  const tiling tiles = tiles_for(job, on.largest_shape(variant));
  const tiling::axis& lane = tiles.axes()[0];
  const bool busy =
      tiles.tiles() / lane.tiles() >= fewest_groups_for_a_processor * on.device().processors;
  if (lane.tiles() <= (busy ? most_tiles_in_one_pass : tiles_worth_a_launch)) return lane.extent;
  return std::min(lane.extent,
                  variant.is_serial ? serial_chunk(job.math) : std::max(lane.span, shortest_chunk));
}

/// `above` is absent if the lanes are one chunk long.
void scan_chunks(stream& on, const scan_job& job, index_t chunk, const arithmetic_job& above,
                 bool only_totals) {
  const operand& starts = above.to;
  const auto holds_chunk = [&](group_shape shape) {
    return chunk <= tiles_for(job, shape).axes()[0].span;
  };
  const bool one_tile = on.suits(variant_for(on, job.math, true), holds_chunk);
  const built_kernel& kernel = on.kernel(variant_for(on, job.math, one_tile));
  const tiling tiles = tiles_for(job, kernel, starts);
  const tile_plan plan{
      tiles, kernel, chunk, {chunk * job.to.stride, chunk * job.from.stride, starts.stride}};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_of(tiling::to), job.to.stride,
            job.from.origin, plan.walk_of(tiling::from), job.from.stride, starts.origin,
            plan.walk_to_own_lane(tiling::indices), starts.stride,
            above.from.origin.offset - starts.origin.offset, plan.finish_grid(on),
            on.notes_buffer(), plan.lane(), masks_of(job.math.order), job.math.least_code,
            cl_int{job.exclusive}, cl_int{only_totals});
}

void scan_levels(stream& on, const scan_job& job, address scratch, scratch_layout parts) {
  const index_t chunk = chunk_for(on, job);
  if (chunk == job.shape.length) return scan_chunks(on, job, chunk, {}, false);
  const upper_level above = level_above(job, divide_up(job.shape.length, chunk), scratch, parts);
  if (job.math.is_rounded_sum()) {
    scan_chunks(on, job, chunk, above.starts, true);
  } else {
    reduce(on, above.totals, chunk);
  }
  scan_levels(on, above.starts, scratch, parts);
  scan_chunks(on, job, chunk, above.starts, false);
}

}  // namespace

template <>
index_t scratch_bytes(stream& on, const scan_job& job) {
  scratch_layout parts;
  for (scan_job level = job;;) {
    const index_t chunk = chunk_for(on, level);
    if (chunk == level.shape.length) return parts.bytes();
    level =
        level_above(level, divide_up(level.shape.length, chunk), unplaced_scratch(), parts).starts;
  }
}

template <>
void run(stream& on, const scan_job& job, address scratch) {
  scan_levels(on, job, scratch, {});
}

}  // namespace stridewise::detail::opencl
