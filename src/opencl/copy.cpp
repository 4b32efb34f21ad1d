#include "opencl/copy.hpp"

#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

#include <cstddef>

namespace stridewise::detail::opencl {
namespace {

macros word_macro(index_t size) { return macros{}.with("WORD", word_type(size)); }

template <class Step, class... Arguments>
void map_with(stream& on, const kernel_recipe& recipe, const element_job<Step>& job,
              const Arguments&... arguments) {
  const built_kernel& kernel = on.kernel(recipe);
  tiling tiles{job.shape, job.to, job.from};
  fill_tile(tiles, kernel, tiling::to, tiling::from);
  const tile_plan plan{tiles, kernel};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_of(tiling::to), job.from.origin,
            plan.walk_of(tiling::from, tiling::to), plan.finish_grid(on), on.notes_buffer(),
            arguments...);
}

}  // namespace

void copy(stream& on, const copy_job& job) {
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

void fill(stream& on, copy_job job) {
  static_assert(sizeof(notes::fill_value) == copy_job::max_fill);
  const address value = on.in_notes(offsetof(notes, fill_value));
  on.write(value, {job.from.origin.pointer(), static_cast<std::size_t>(job.element.bytes())});
  job.from.origin = value;
  copy(on, job);
}

void gather(stream& on, const gather_job& job) {
  const built_kernel& kernel =
      on.kernel({"gather.cl", "gather", word_macro(job.element.size), direct_items});
  tiling tiles{job, job.element.size, job.indices};
  fill_tile(tiles, kernel, tiling::to, tiling::indices);
  const tile_plan plan{tiles, kernel};
  on.launch(kernel, plan.groups(), job.to.origin, plan.walk_of(tiling::to), job.from.origin,
            plan.walk_of(tiling::from, tiling::to), job.indices.origin,
            plan.walk_of(tiling::indices, tiling::to), plan.finish_grid(on), on.notes_buffer(),
            integer_type{static_cast<int>(job.axis.index_size), job.axis.is_signed},
            job.axis.extent, job.axis.stride, on.expect_fault(fault::bad_index, job.call));
}

void map(stream& on, const pack_job& job) {
  const pack_step& step = job.step;
  map_with(on, {"pack.cl", "pack", macros{}.with("BITS", word_type(step.code_size)), direct_items},
           job, masks_of(step.order), cl_int{step.choice}, cl_int{step.nans_last},
           static_cast<cl_int>(step.word_size), step.shift);
}

void map(stream& on, const renumber_job& job) {
  const renumber_step& step = job.step;
  map_with(on, {"renumber.cl", "renumber", {}, direct_items}, job,
           static_cast<cl_int>(step.index_size), step.group_bits, step.chosen, step.tail_group);
}

}  // namespace stridewise::detail::opencl
