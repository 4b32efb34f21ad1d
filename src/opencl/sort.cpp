// A lane or segment that fits into a group's tile is merge-sorted on chip, and a longer one is
// radix-sorted. Both take any layout and can cut lanes, so `limits_of_sort` is only advice. One
// lane of keys alone takes the sample sort, where that is faster.

#include "opencl/sort.hpp"

#include "core/layout/scratch_layout.hpp"
#include "opencl/jobs.hpp"
#include "opencl/sort/halves.hpp"
#include "opencl/sort/on_chip.hpp"
#include "opencl/sort/radix_sort.hpp"
#include "opencl/sort/sample_sort.hpp"
#include "opencl/sort/segments.hpp"

#include <algorithm>

namespace stridewise::detail::opencl {
namespace {

constexpr index_t sector_bytes = 32;

/// Plans the job in `scratch`, and calls `f` with the plan, if it needs one. Returns its bytes.
template <class Function>
index_t with_plan(stream& on, const sort_job& job, address scratch, Function f) {
  scratch_layout parts;
  if (job.segments.present()) {
    f(segment_sort{on, job, scratch, parts});
  } else if (sample_sort::suits(on, job)) {
    f(sample_sort{on, job, sample_sort::rounds_for(on, job), scratch, parts});
  } else if (sort_by_halves::suits(on, job)) {
    f(sort_by_halves{on, job, scratch, parts});
  } else {
    f(radix_sort{on, job, digits_of(job), scratch, parts});
  }
  return parts.bytes();
}

bool needs_plan(stream& on, const sort_job& job) {
  return job.segments.present() || !fits_on_chip(on, job);
}

}  // namespace

sort_limits limits_of_sort(const stream& on, index_t element_size) {
  sort_job widest;
  widest.key_size = sizeof(std::uint64_t);
  widest.stable = true;
  const index_t tile = on.largest_shape(short_lanes_variant(widest)).tile();
  return {.longest_crossed_lane = tile * std::min(element_size, sector_bytes) / sector_bytes,
          .longest_cut_lane = tile};
}

template <>
index_t scratch_bytes(stream& on, const sort_job& job) {
  return needs_plan(on, job) ? with_plan(on, job, unplaced_scratch(), [](const auto&) {}) : 0;
}

template <>
void run(stream& on, const sort_job& job, address scratch) {
  if (!needs_plan(on, job)) return sort_short_lanes(on, job);
  with_plan(on, job, scratch, [&](const auto& plan) { plan.run(on); });
}

}  // namespace stridewise::detail::opencl
