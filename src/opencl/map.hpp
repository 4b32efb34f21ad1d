#pragma once

#include "core/jobs/map.hpp"
#include "opencl/jobs.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

namespace stridewise::detail::opencl {

/// Runs a kernel that begins with `MAP_PARAMETERS`, and then takes `arguments`.
template <class Step, class... Arguments>
void map(stream& on, const kernel_variant& variant, const map_job<Step>& job,
         const Arguments&... arguments) {
  const built_kernel& kernel = on.kernel(variant);
  tiling tiles{job.shape, job.to, job.from};
  fill_tile(tiles, kernel, tiling::to, tiling::from);
  const tile_plan plan{tiles, kernel};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_of(tiling::to), job.from.origin,
            plan.walk_of(tiling::from, tiling::to), plan.finish_grid(on), on.notes_buffer(),
            arguments...);
}

}  // namespace stridewise::detail::opencl
