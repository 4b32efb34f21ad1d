#include "core/jobs/copy_first.hpp"
#include "opencl/jobs.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

namespace stridewise::detail::opencl {

template <>
void run(stream& on, const copy_first_job& job, address /*scratch*/) {
  const built_kernel& kernel =
      on.kernel({"copy_first.cl", "copy_first", word_macro(job.element.size), direct_items});
  tiling tiles = job.tiles();
  fill_tile(tiles, kernel, tiling::to, tiling::from);
  const tile_plan plan{tiles, kernel};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_of(tiling::to), job.from.origin,
            plan.walk_of(tiling::from, tiling::to), plan.walk_of(tiling::indices, tiling::to),
            plan.finish_grid(on), on.notes_buffer(), job.count.place);
}

}  // namespace stridewise::detail::opencl
