#include "core/jobs/search.hpp"
#include "opencl/chunks.hpp"
#include "opencl/jobs.hpp"
#include "opencl/tile_plan.hpp"

#include <algorithm>

namespace stridewise::detail::opencl {
namespace {

local_array sample_for(const stream& on, const search_job& job) {
  return {on, largest_table_sample, code_size(job.parts.size)};
}

/// The kernels have the same macros, so that they can share a program.
kernel_variant variant_for(const stream& on, const search_job& job, const char* name) {
  const local_array sample = sample_for(on, job);
  return chunk_variant(on, {"search.cl", name, sample.added_to(code_macros(job.parts.size)),
                            direct_items, 0, sample.bytes});
}

table_shape table_of(const search_job& job) {
  return {masks_of(job.parts.order), job.table.stride, job.table_length, job.parts.count,
          job.passes_ties};
}

bool has_long_lanes(const search_job& job) {
  return job.parts.count == 1 && job.shape.length >= fewest_values_for_a_sample;
}

/// How long lanes of values are searched.
struct sampling {
  index_t chunk_length = 0;
  int top_shift = 0;       ///< Of the sample in local memory.
  index_t tree_codes = 0;  ///< 0 if there is no tree.
};

sampling plan_sampling(const stream& on, const search_job& job) {
  const index_t tile = on.largest_shape(variant_for(on, job, "search_long_lanes")).tile();
  sampling plan{chunk_of_tiles(on, tile, job.shape.length, job.shape.count)};
  // A group reads no more keys for its sample than twice the values that it has.
  const index_t slots =
      std::min(sample_for(on, job).slots, 2 * std::min(plan.chunk_length, job.shape.length));
  while (job.table_length >> plan.top_shift >= power_at_most(slots)) ++plan.top_shift;

  if (job.shares_table() && plan.top_shift > fan_out_bits &&
      job.shape.size() >= job.table_length / most_keys_for_a_value) {
    plan.top_shift = static_cast<int>(divide_up(plan.top_shift, fan_out_bits)) * fan_out_bits;
    for (int shift = fan_out_bits; shift < plan.top_shift; shift += fan_out_bits) {
      plan.tree_codes += search_nodes(job.table_length, shift) * fan_out;
    }
  }
  return plan;
}

void search_long_lanes(stream& on, const search_job& job, address scratch) {
  const sampling plan = plan_sampling(on, job);
  const address tree = plan.tree_codes > 0 ? scratch : address{};
  if (plan.tree_codes > 0) {
    const built_kernel& builder = on.kernel(variant_for(on, job, "build_search_tree"));
    on.launch(builder, divide_up(plan.tree_codes, builder.tile()), job.table.origin, table_of(job),
              plan.top_shift, tree);
  }
  const index_t chunks = divide_up(job.shape.length, plan.chunk_length);
  const lane_shape indices{job.indices.stride, job.shape.length, static_cast<int>(job.index_size)};
  on.launch(on.kernel(variant_for(on, job, "search_long_lanes")), job.shape.count * chunks,
            job.indices.origin, indices, job.values.origin, job.values.stride, job.table.origin,
            grid_of_lanes(on, job.shape, {job.indices, job.values, job.table}), on.notes_buffer(),
            plan.chunk_length, static_cast<uint>(chunks), table_of(job), plan.top_shift, tree);
}

void search_tiles(stream& on, const search_job& job) {
  const built_kernel& kernel = on.kernel(variant_for(on, job, "search"));
  operand table_starts = job.table;
  table_starts.stride = 0;
  tiling tiles{job.shape, job.indices, job.values, table_starts};
  fill_tile(tiles, kernel, tiling::to, tiling::from);
  const tile_plan plan{tiles, kernel};
  on.launch(kernel, plan.groups(), job.indices.origin, plan.walk_of(tiling::to),
            static_cast<cl_int>(job.index_size), job.values.origin,
            plan.walk_of(tiling::from, tiling::to), job.table.origin,
            plan.walk_of(tiling::indices, tiling::to), plan.finish_grid(on), on.notes_buffer(),
            table_of(job));
}

}  // namespace

template <>
index_t scratch_bytes(stream& on, const search_job& job) {
  return has_long_lanes(job) ? plan_sampling(on, job).tree_codes * code_size(job.parts.size) : 0;
}

template <>
void run(stream& on, const search_job& job, address scratch) {
  has_long_lanes(job) ? search_long_lanes(on, job, scratch) : search_tiles(on, job);
}

}  // namespace stridewise::detail::opencl
