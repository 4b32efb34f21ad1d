#include "core/jobs/gather.hpp"
#include "opencl/jobs.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

namespace stridewise::detail::opencl {

template <>
void run(stream& on, const gather_job& job, address /*scratch*/) {
  const built_kernel& kernel =
      on.kernel({"gather.cl", "gather", word_macro(job.element.size), direct_items});
  tiling tiles{job, job.element.size, job.indices};
  fill_tile(tiles, kernel, tiling::to, tiling::indices);
  const tile_plan plan{tiles, kernel};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_of(tiling::to), job.from.origin,
            plan.walk_of(tiling::from, tiling::to), job.indices.origin,
            plan.walk_of(tiling::indices, tiling::to), plan.finish_grid(on), on.notes_buffer(),
            axis_of(job.axis), job.count.place, job.first_index.offset, job.index_count,
            on.expect_fault(fault::bad_index, job.call));
}

}  // namespace stridewise::detail::opencl
