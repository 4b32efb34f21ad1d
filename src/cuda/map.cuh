#pragma once

#include "core/jobs/map.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/cursor.cuh"
#include "cuda/tile/launch.cuh"

namespace stridewise::detail::cuda {

template <class Step>
struct map_arguments {
  Step step;
  tile_plan<2> plan;
};

template <class Step>
__global__ void __launch_bounds__(tile_threads)
    map_kernel(const __grid_constant__ map_arguments<Step> job) {
  const tile_cursor to{job.plan, tiling::to};
  const tile_cursor from{job.plan, tiling::from};
#pragma unroll 1
  for (int step = 0; step < map_steps; ++step) {
    if (!to.lands_inside(step)) continue;
    job.step(to.element<std::byte>(step), from.element<std::byte>(step));
  }
}

template <class Step>
class map_runner final : public runner<map_job<Step>> {
 public:
  map_runner() { load_tile_kernel(map_kernel<Step>); }

  void run(const map_job<Step>& job, address /*scratch*/, const destination& on) const override {
    tiling tiles{job.shape, job.to, job.from};
    const tiling::axis_order order = tiles.order_of(tiling::to);
    tiles.grow(tiles.order_of(tiling::from), order,
               [&] { return steps_in(tiles, order) <= map_steps; });
    map_arguments<Step> arguments{
        job.step,
        make_plan<2>(tiles, {{{job.to.origin, &order}, {job.from.origin, &order}}}, order, {})};
    launch_tiles(map_kernel<Step>, arguments, 0, on.stream);
  }
};

}  // namespace stridewise::detail::cuda
