#include "opencl/reduce.hpp"

#include "opencl/arithmetic.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

#include <algorithm>
#include <bit>

namespace stridewise::detail::opencl {
namespace {

kernel_recipe recipe_for(const stream& on, const arithmetic& math) {
  return arithmetic_recipe(on, "reduce.cl", "reduce", math);
}

}  // namespace

index_t piece_length(const stream& on, const arithmetic_job& job) {
  const group_shape shape = on.largest_shape(recipe_for(on, job.math));
  const index_t span = tiles_along_lanes(job, shape, tiling::from).axes()[0].span;
  const auto padded = static_cast<index_t>(std::bit_ceil(static_cast<std::uint64_t>(span)));
  return std::max(shortest_piece, tiles_in_a_piece * padded);
}

void reduce(stream& on, const reduce_job& job) {
  const built_kernel& kernel = on.kernel(recipe_for(on, job.math));
  const tiling tiles = tiles_along_lanes(job, kernel, tiling::from);
  const index_t piece = piece_length(on, job);
  const tile_plan plan{tiles, kernel, piece, {job.to.stride, std::min(piece, job.shape.length) * job.from.stride, 0}};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_across_lanes(tiling::to),
            job.from.origin, plan.walk_of(tiling::from), job.from.stride, plan.finish_grid(on),
            on.notes_buffer(), plan.lane(), masks_of(job.math.order), job.math.least_code);
}

}  // namespace stridewise::detail::opencl
