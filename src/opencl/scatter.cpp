#include "core/jobs/scatter.hpp"
#include "opencl/arithmetic.hpp"
#include "opencl/jobs.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

namespace stridewise::detail::opencl {

template <>
void run(stream& on, const scatter_job& job, address /*scratch*/) {
  const built_kernel& kernel =
      on.kernel({"scatter.cl", "scatter_words", word_macro(job.element.size), direct_items});
  tiling tiles{job, job.element.size, job.indices};
  fill_tile(tiles, kernel, tiling::from, tiling::indices);
  const tile_plan plan{tiles, kernel};
  const bool repeats = job.indices_repeat == scatter_job::repeats::together;
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_of(tiling::to, tiling::from),
            job.from.origin, plan.walk_of(tiling::from), job.indices.origin,
            plan.walk_of(tiling::indices, tiling::from), plan.finish_grid(on), on.notes_buffer(),
            axis_of(job.axis), repeats ? job.indices.stride : 0, job.validity.place);
}

template <>
void run(stream& on, const accumulate_job& job, address /*scratch*/) {
  kernel_variant variant =
      arithmetic_variant(on, "accumulate.cl", "accumulate", job.math, direct_items);
  variant.defines = with_widening(variant.defines, "HELD", "WIDEN_HELD", job.math.to, job.math);
  variant.is_serial = false;  // It has no loop for a lone work-item to run.
  const built_kernel& kernel = on.kernel(variant);
  const operand places{.origin = {}, .stride = 1};
  tiling tiles{job.shape, job.to, job.from, places};
  fill_tile(tiles, kernel, tiling::from, tiling::from);
  const tile_plan plan{tiles, kernel};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_of(tiling::to, tiling::from),
            job.from.origin, plan.walk_of(tiling::from),
            plan.walk_of(tiling::indices, tiling::from), plan.finish_grid(on), on.notes_buffer(),
            job.indices.origin, job.indices.stride, axis_of(job.axis), masks_of(job.math.order),
            job.shape.length, job.count.place, job.validity.place);
}

}  // namespace stridewise::detail::opencl
