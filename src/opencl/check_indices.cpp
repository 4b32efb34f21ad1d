#include "core/jobs/check_indices.hpp"
#include "opencl/jobs.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

namespace stridewise::detail::opencl {

template <>
void run(stream& on, const check_indices_job& job, address /*scratch*/) {
  const built_kernel& kernel = on.kernel({"check_indices.cl", "check_indices", {}, direct_items});
  tiling tiles{job.shape, job.positions, job.indices};
  fill_tile(tiles, kernel, tiling::to, tiling::from);
  const tile_plan plan{tiles, kernel};
  on.launch(kernel, plan.groups(), job.positions.origin, plan.walk_of(tiling::to, tiling::from),
            static_cast<cl_int>(job.positions.present() ? job.position_size : 0),
            job.indices.origin, plan.walk_of(tiling::from), plan.finish_grid(on), on.notes_buffer(),
            axis_of(job.axis), job.validity, on.expect_fault(fault::bad_index, job.call));
}

}  // namespace stridewise::detail::opencl
