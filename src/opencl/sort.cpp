// A lane or segment that fits into a group's tile is merge-sorted on chip, and a longer one is
// radix-sorted. Both take any layout and can cut lanes, so `limits_of_sort` is only advice.

#include "opencl/sort.hpp"

#include "core/lanes.hpp"
#include "core/memory.hpp"
#include "opencl/sort/on_chip.hpp"
#include "opencl/sort/radix_sort.hpp"

#include <algorithm>
#include <optional>

namespace stridewise::detail::opencl {
namespace {

constexpr index_t sector_bytes = 32;

bool fits_on_chip(stream& on, const sort_job& job) {
  return on.suits(short_lanes_recipe(job), [&](group_shape shape) { return job.shape.length <= shape.tile(); });
}

/// The same order as a stable job's, whose canonical codes are the plain ones.
sort_job made_stable(sort_job job) {
  if (job.stable) return job;
  job.stable = true;
  job.order = {.negative_flip = job.order.negative_flip,
               .flip = job.order.flip,
               .rotation = job.order.rotation,
               .mask = UINT64_MAX,
               .highest = UINT64_MAX};
  return job;
}

class segment_sort {
 public:
  segment_sort(stream& on, const sort_job& job, address scratch, scratch_layout& parts)
      : stable_(made_stable(job)),
        spacing_(job.shape.length == 0 ? 1 : on.kernel(short_segments_recipe(stable_)).tile()),
        flag_(scratch + parts.add(sizeof(cl_int))),
        landmarks_(scratch + parts.add(count_landmarks(job, spacing_), sizeof(landmark))) {
    if (job.shape.length > spacing_) longer_.emplace(on, job, digits_of(job), scratch, parts, landmarks_, spacing_);
  }

  void run(stream& on) const {
    find_landmarks(on, stable_, spacing_, flag_, landmarks_);
    if (stable_.shape.length > 0) sort_short_segments(on, stable_, landmarks_);
    if (longer_) longer_->run(on);
  }

 private:
  sort_job stable_;
  index_t spacing_;
  address flag_;
  address landmarks_;
  std::optional<radix_sort> longer_;
};

/// Sorts wide keys by their upper half, and then each run of keys that share it. Short runs are
/// finished on chip, which spares them four trips through memory.
class sort_by_halves {
 public:
  static bool suits(const stream& on, const sort_job& job) {
    return digits_of(job).end == upper.end && job.shape.count == 1 && job.kept == job.shape.length &&
           on.device().has_fast_local_memory;
  }

  sort_by_halves(stream& on, const sort_job& job, address scratch, scratch_layout& parts)
      : first_(job), second_(job), spacing_(on.kernel(short_segments_recipe(job)).tile()),
        landmarks_(scratch + parts.add(count_landmarks(job, spacing_), sizeof(landmark))) {
    if (!job.keys_out.present()) {
      first_.keys_out = dense_operand(job.shape, scratch + parts.add(job.shape.length, job.key_size), job.key_size);
    }
    second_.keys_in = second_.keys_out = first_.keys_out;
    second_.payload_in = job.payload_out;

    // The two take turns in the same scratch.
    scratch_layout other = parts;
    by_upper_.emplace(on, first_, upper, scratch, parts);
    by_lower_.emplace(on, second_, digit_range{0, upper.first}, scratch, other, landmarks_, spacing_);
    if (other.bytes() > parts.bytes()) parts = other;
  }

  void run(stream& on) const {
    by_upper_->run(on);
    find_runs(on, second_, upper.first * digit_bits, spacing_, landmarks_);
    sort_short_segments(on, second_, landmarks_);
    by_lower_->run(on);
  }

 private:
  static constexpr digit_range upper{4, 8};

  sort_job first_;
  sort_job second_;
  index_t spacing_;
  address landmarks_;
  std::optional<radix_sort> by_upper_;
  std::optional<radix_sort> by_lower_;
};

/// Plans the job in `scratch`, and calls `f` with the plan, if it needs one. Returns its bytes.
template <class Function>
index_t with_plan(stream& on, const sort_job& job, address scratch, Function f) {
  scratch_layout parts;
  if (job.segments.present()) {
    f(segment_sort{on, job, scratch, parts});
  } else if (sort_by_halves::suits(on, job)) {
    f(sort_by_halves{on, job, scratch, parts});
  } else {
    f(radix_sort{on, job, digits_of(job), scratch, parts});
  }
  return parts.bytes();
}

bool needs_plan(stream& on, const sort_job& job) { return job.segments.present() || !fits_on_chip(on, job); }

}  // namespace

sort_limits limits_of_sort(const stream& on, index_t element_size) {
  sort_job widest;
  widest.key_size = sizeof(std::uint64_t);
  widest.stable = true;
  const index_t tile = on.largest_shape(short_lanes_recipe(widest)).tile();
  return {.longest_crossed_lane = tile * std::min(element_size, sector_bytes) / sector_bytes,
          .longest_cut_lane = tile,
          .few_keys = tile * on.device().processors};
}

index_t scratch_bytes(stream& on, const sort_job& job) {
  return needs_plan(on, job) ? with_plan(on, job, unplaced_scratch(), [](const auto&) {}) : 0;
}

void sort(stream& on, const sort_job& job, address scratch) {
  if (!needs_plan(on, job)) return sort_short_lanes(on, job);
  with_plan(on, job, scratch, [&](const auto& plan) { plan.run(on); });
}

}  // namespace stridewise::detail::opencl
