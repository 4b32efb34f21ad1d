#include "opencl/reduce.hpp"

#include "opencl/arithmetic.hpp"
#include "opencl/jobs.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

#include <algorithm>

namespace stridewise::detail::opencl {
namespace {

kernel_variant variant_for(const stream& on, const arithmetic& math) {
  return arithmetic_variant(on, "reduce.cl", "reduce", math, 1);
}

tiling tiles_for(const arithmetic_job& job, index_t chunk, group_shape shape) {
  const index_t team = std::max(chunk / shortest_fold,
                                std::clamp<index_t>(2 * chunk / shortest_fold, 1, small_team));
  return tiles_along_lanes(job, power_at_most(team), shape, tiling::from);
}

void reduce_short_lanes(stream& on, const reduce_pass& job) {
  const built_kernel& kernel =
      on.kernel(arithmetic_variant(on, "reduce_short.cl", "reduce_short", job.math, direct_items));
  lanes starts = job.shape;
  starts.length = 1;
  tiling tiles{starts, job.to, job.from, {}};
  fill_tile(tiles, kernel, tiling::from, tiling::to);
  const tile_plan plan{tiles, kernel};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_of(tiling::to, tiling::from),
            job.from.origin, plan.walk_of(tiling::from), job.from.stride, plan.finish_grid(on),
            on.notes_buffer(), static_cast<cl_int>(job.shape.length), masks_of(job.math.order),
            job.math.least_code);
}

index_t chunk_length(const stream& on, const arithmetic_job& job) {
  const kernel_variant variant = variant_for(on, job.math);
  const index_t length = job.shape.length;
  const index_t team = tiles_for(job, length, on.largest_shape(variant)).axes()[0].span;
  return std::min(length, variant.is_serial
                              ? serial_chunk(job.math)
                              : std::max(team * longest_fold, shortest_reduced_chunk));
}

auto chunks_on(const stream& on) {
  return
      [&](const reduce_pass& pass) { return divide_up(pass.shape.length, chunk_length(on, pass)); };
}

}  // namespace

void reduce(stream& on, const reduce_pass& job, index_t chunk) {
  const kernel_variant variant = variant_for(on, job.math);
  if (chunk == job.shape.length && chunk <= longest_short_lane && !variant.is_serial) {
    return reduce_short_lanes(on, job);
  }
  const built_kernel& kernel = on.kernel(variant);
  const tiling tiles = tiles_for(job, chunk, kernel);
  const tile_plan plan{tiles, kernel, chunk, {job.to.stride, chunk * job.from.stride, 0}};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_to_own_lane(tiling::to),
            job.from.origin, plan.walk_of(tiling::from), job.from.stride, plan.finish_grid(on),
            on.notes_buffer(), plan.lane(), masks_of(job.math.order), job.math.least_code);
}

template <>
index_t scratch_bytes(stream& on, const reduce_job& job) {
  return bytes_of_partials(job, chunks_on(on));
}

template <>
void run(stream& on, const reduce_job& job, address scratch) {
  for_each_pass(job, scratch, chunks_on(on),
                [&](const reduce_pass& pass) { reduce(on, pass, chunk_length(on, pass)); });
}

}  // namespace stridewise::detail::opencl
