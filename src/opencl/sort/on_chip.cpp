#include "opencl/sort/on_chip.hpp"

#include "opencl/sort/records.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

#include <algorithm>

namespace stridewise::detail::opencl {
namespace {

/// Launches a kernel whose parameters start as those of both on-chip sorts do.
template <class... Arguments>
void launch_sort(stream& on, const built_kernel& kernel, index_t groups, const sort_job& job,
                 const tile_plan& plan, const Arguments&... arguments) {
  on.launch(kernel, groups, job.keys_out.origin, plan.walk_of(tiling::to), job.keys_in.origin,
            plan.walk_of(tiling::from), job.payload_out.origin, plan.walk_of(tiling::indices),
            plan.finish_grid(on), masks_of(job.order), payload_size(job),
            cl_int{job.payload_in.present()}, arguments...);
}

tiling whole_lanes(const lanes& shape, const sort_job& job, group_shape group) {
  tiling tiles{shape, job.keys_out, job.keys_in, job.payload_out};
  tiles.axes()[0].span = shape.length;
  fill_tile(tiles, group, tiling::from, job.keys_out.present() ? tiling::to : tiling::indices);
  return tiles;
}

index_t local_bytes(const sort_job& job, index_t record_size) {
  return padded_bytes(sort_items, std::max(record_size, payload_slot_size(job)));
}

bool holds_lane(stream& on, const kernel_variant& variant, const sort_job& job) {
  return on.suits(variant, [&](group_shape shape) { return job.shape.length <= shape.tile(); });
}

/// Whether the team of work-items that holds a lane is large enough for `finalists.clh`.
bool are_few(index_t wanted, index_t length) {
  const index_t team = (index_t{1} << bits_for(length)) / sort_items;
  return wanted <= divide_up(team, members_for_a_wanted_key);
}

/// Only for a job whose payload is the keys' positions, as any is that keeps only a part.
kernel_variant few_wanted_variant(const sort_job& job) {
  kernel_variant variant = short_lanes_variant(job);
  variant.defines = variant.defines.with("FEW_WANTED");
  const index_t finalist_size = 2 * std::max<index_t>(job.key_size, sizeof(uint));
  variant.local_bytes_each += 2 * finalist_size + index_t{sizeof(uint)};
  return variant;
}

}  // namespace

kernel_variant short_lanes_variant(const sort_job& job) {
  const index_t record_size = job.key_size + (job.stable ? index_t{sizeof(ushort)} : 0);
  return {.file = "short_lanes.cl",
          .name = "sort_short_lanes",
          .defines = record_macros(job),
          .items = sort_items,
          .local_bytes_each = local_bytes(job, record_size),
          .is_large = true};
}

kernel_variant short_segments_variant(const sort_job& job) {
  kernel_variant variant = short_lanes_variant(job);
  variant.file = "short_segments.cl";
  variant.name = "sort_short_segments";
  if (job.segments.present()) {
    constexpr index_t tag_size = sizeof(uint);
    variant.defines = variant.defines.with("SEGMENTS");
    variant.local_bytes_each = local_bytes(job, job.key_size + tag_size) + team_bytes(tag_size);
  }
  return variant;
}

bool fits_on_chip(stream& on, const sort_job& job) {
  return holds_lane(on, short_lanes_variant(job), job);
}

void sort_short_lanes(stream& on, const sort_job& job, index_t skipped) {
  const bool spares_sort = job.payload.count > 0 && are_few(skipped + job.kept, job.shape.length) &&
                           holds_lane(on, few_wanted_variant(job), job);
  const built_kernel& kernel =
      on.kernel(spares_sort ? few_wanted_variant(job) : short_lanes_variant(job));
  const tiling tiles = whole_lanes(job.shape, job, kernel);
  const tile_plan plan{tiles, kernel, job.shape.length, {}};
  launch_sort(on, kernel, plan.groups(), job, plan, on.notes_buffer(), plan.lane().span,
              static_cast<uint>(job.shape.length), static_cast<uint>(job.kept),
              static_cast<uint>(skipped));
}

void sort_short_segments(stream& on, const sort_job& job, address tile_segments) {
  const built_kernel& kernel = on.kernel(short_segments_variant(job));
  const tiling tiles = whole_lanes({.length = kernel.tile()}, job, kernel);
  const tile_plan plan{tiles, kernel, kernel.tile(), {}};
  const segment_offsets& offsets = job.segments;
  launch_sort(on, kernel, 2 * divide_up(job.shape.length, kernel.tile()), job, plan, offsets.origin,
              offsets.stride, type_of(offsets), offsets.count, tile_segments);
}

void find_tile_segments(stream& on, const sort_job& job, index_t spacing, address tile_segments) {
  const segment_offsets& offsets = job.segments;
  const address failed = on.clear_bad_offset();
  const auto launch = [&](const char* name, index_t count, bool one_each,
                          const auto&... arguments) {
    const built_kernel& kernel =
        on.kernel({"segment_search.cl", name, {}, direct_items, sizeof(long)});
    on.launch(kernel, divide_up(count, one_each ? kernel.size : kernel.tile()), offsets.origin,
              offsets.stride, type_of(offsets), offsets.count, job.shape.length, failed,
              arguments...);
  };
  launch("check_offsets", offsets.count + 1, false);
  const index_t count = count_tile_segments(job, spacing);
  launch("find_tile_segments", count, true, tile_segments, count, spacing, on.notes_buffer(),
         on.expect_fault(fault::bad_offset, job.call));
}

void find_runs(stream& on, const sort_job& job, int shift, index_t spacing, address tile_segments) {
  const built_kernel& kernel = on.kernel({"runs.cl", "find_runs", key_macros(job)});
  const index_t count = count_tile_segments(job, spacing);
  on.launch(kernel, divide_up(count, kernel.size), job.keys_in.origin, job.keys_in.stride,
            job.shape.length, masks_of(job.order), cl_int{shift}, tile_segments, count, spacing);
}

}  // namespace stridewise::detail::opencl
