#include "core/jobs/fill.hpp"
#include "opencl/jobs.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

#include <cstddef>

namespace stridewise::detail::opencl {

template <>
void run(stream& on, const copy_job& job, address /*scratch*/) {
  const index_t size = job.element.size;
  const index_t items = items_for(size);
  const built_kernel& kernel =
      on.kernel({"copy.cl", "copy", word_macro(size), items, padded_bytes(items, size)});
  tiling tiles{job, size};
  fill_tile(tiles, kernel, tiling::to, tiling::from);
  const tile_plan plan{tiles, kernel};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_of(tiling::to), job.from.origin,
            plan.walk_of(tiling::from), plan.finish_grid(on), on.notes_buffer());
}

template <>
void run(stream& on, const fill_job& job, address /*scratch*/) {
  static_assert(sizeof(notes::fill_value) == fill_job::max_bytes);
  copy_job from_notes = job;
  from_notes.from.origin =
      on.write_note(offsetof(notes, fill_value),
                    {job.from.origin.pointer(), static_cast<std::size_t>(job.element.bytes())});
  run(on, from_notes, {});
}

}  // namespace stridewise::detail::opencl
