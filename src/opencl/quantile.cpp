// Lanes that fit into a tile are sorted on chip, and longer ones take a radix select.

#include "core/jobs/quantile.hpp"

#include "opencl/jobs.hpp"
#include "opencl/select/radix_select.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>

namespace stridewise::detail::opencl {
namespace {

template <class Enum>
constexpr bool numbered_from(int number, std::initializer_list<Enum> names) {
  return std::ranges::all_of(names, [&](Enum name) { return static_cast<int>(name) == number++; });
}

static_assert(numbered_from(method_linear, {quantile_method::linear, quantile_method::lower,
                                            quantile_method::higher, quantile_method::nearest,
                                            quantile_method::midpoint}));
static_assert(numbered_from(type_float16,
                            {dtype::float16, dtype::bfloat16, dtype::float32, dtype::float64}));
static_assert(numbered_from(type_time64, {dtype::time64}));

/// As many of the fractions from `first` on as a kernel takes.
quantile_goal goal_of(const quantile_job& job, index_t first = 0) {
  const quantile_rule& rule = job.rule;
  const index_t count = std::min<index_t>(std::ssize(job.fractions) - first, most_fractions);
  quantile_goal goal{.fractions = {},
                     .count = static_cast<uint>(count),
                     .method = static_cast<int>(rule.method),
                     .from = static_cast<int>(rule.from),
                     .to = static_cast<int>(rule.to),
                     .skips_nans = rule.skips_nans,
                     .has_nans = rule.has_nans};
  std::ranges::transform(job.fractions.subspan(first, count), goal.fractions,
                         with_bits_of<ulong, double>);
  return goal;
}

macros key_macro(const quantile_job& job) {
  return macros{}.with("BITS", word_type(job.rule.key_size));
}

void read_sorted_lanes(stream& on, const quantile_job& job) {
  const built_kernel& kernel =
      on.kernel({"select/sorted_quantiles.cl", "quantiles_of_sorted_lanes", key_macro(job)});
  lanes starts = job.shape;
  starts.length = 1;
  tiling tiles{starts, job.results, job.keys};
  fill_tile(tiles, kernel, tiling::to, tiling::from);
  const tile_plan plan{tiles, kernel};
  const grid placed = plan.finish_grid(on);
  for (index_t first = 0; first < std::ssize(job.fractions); first += most_fractions) {
    on.launch(kernel, plan.groups(), job.results.origin + first * job.results.stride,
              plan.walk_of(tiling::to), job.keys.origin, plan.walk_of(tiling::from, tiling::to),
              placed, on.notes_buffer(), job.results.stride, job.keys.stride, job.shape.length,
              masks_of(job.rule.order), goal_of(job, first));
  }
}

kernel_variant short_lanes_variant(const quantile_job& job) {
  return {.file = "select/short_quantiles.cl",
          .name = "quantiles_of_short_lanes",
          .defines = key_macro(job),
          .items = sort_items,
          .local_bytes_each = padded_bytes(sort_items, job.rule.key_size),
          .is_large = true};
}

bool fits_on_chip(stream& on, const quantile_job& job) {
  return on.suits(short_lanes_variant(job),
                  [&](group_shape shape) { return job.shape.length <= shape.tile(); });
}

void sort_short_lanes(stream& on, const quantile_job& job) {
  const built_kernel& kernel = on.kernel(short_lanes_variant(job));
  tiling tiles{job.shape, job.results, job.keys};
  tiles.axes()[0].span = job.shape.length;
  fill_tile(tiles, kernel, tiling::from, tiling::to);
  const tile_plan plan{tiles, kernel, job.shape.length, {}};
  on.launch(kernel, plan.groups(), job.results.origin, plan.walk_across_lanes(tiling::to),
            job.keys.origin, plan.walk_of(tiling::from), plan.finish_grid(on), on.notes_buffer(),
            masks_of(job.rule.order), plan.lane().span, static_cast<uint>(job.shape.length),
            goal_of(job));
}

radix_select plan_search(const stream& on, const quantile_job& job, address scratch,
                         scratch_layout& parts) {
  select_job all_keys;
  all_keys.shape = job.shape;
  all_keys.key_size = job.rule.key_size;
  all_keys.order = job.rule.order;
  all_keys.keys = job.keys;
  all_keys.values = job.results;
  return {on, all_keys, 2 * std::ssize(job.fractions), scratch, parts};
}

void search_long_lanes(stream& on, const quantile_job& job, address scratch) {
  scratch_layout parts;
  const radix_select search = plan_search(on, job, scratch, parts);
  const quantile_goal goal = goal_of(job);
  search.search_shared_lanes(on, goal);
  search.launch(on, search.variant(on, "select/long_quantiles.cl", "quantiles_of_long_lanes", true),
                job.shape.count, goal, job.results.origin, job.results.stride);
}

}  // namespace

template <>
index_t scratch_bytes(stream& on, const quantile_job& job) {
  if (!on.device().has_doubles) {
    throw limit_error(message("a quantile needs cl_khr_fp64, which ", on.device().name, " lacks"));
  }
  scratch_layout parts;
  if (!job.is_sorted && !fits_on_chip(on, job)) plan_search(on, job, unplaced_scratch(), parts);
  return parts.bytes();
}

template <>
void run(stream& on, const quantile_job& job, address scratch) {
  if (job.is_sorted) return read_sorted_lanes(on, job);
  if (fits_on_chip(on, job)) return sort_short_lanes(on, job);
  search_long_lanes(on, job, scratch);
}

}  // namespace stridewise::detail::opencl
