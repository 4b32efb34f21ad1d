#include "opencl/sort/halves.hpp"

#include "core/layout/lanes.hpp"
#include "opencl/sort/on_chip.hpp"

namespace stridewise::detail::opencl {
namespace {

constexpr digit_range lower{0, 4};
constexpr digit_range upper{4, 8};

sort_job in_place_at_outputs(sort_job job, address scratch, scratch_layout& parts) {
  if (!job.keys_out.present()) {
    job.keys_out =
        dense_operand(job.shape, scratch + parts.add(job.shape.length, job.key_size), job.key_size);
  }
  job.keys_in = job.keys_out;
  job.payload_in = job.payload_out;
  return job;
}

sort_job writing_keys_to(const operand& keys, sort_job job) {
  job.keys_out = keys;
  return job;
}

}  // namespace

bool sort_by_halves::suits(const stream& on, const sort_job& job) {
  return digits_of(job).end == upper.end && job.shape.count == 1 && job.kept == job.shape.length &&
         on.device().has_fast_local_memory;
}

sort_by_halves::sort_by_halves(stream& on, const sort_job& job, address scratch,
                               scratch_layout& parts)
    : spacing_(on.kernel(short_segments_variant(job)).tile()),
      tile_segments_(scratch + parts.add(count_tile_segments(job, spacing_), sizeof(tile_segment))),
      runs_(in_place_at_outputs(job, scratch, parts)),
      lower_parts_(parts),
      by_upper_(on, writing_keys_to(runs_.keys_in, job), upper, scratch, parts),
      by_lower_(on, runs_, lower, scratch, lower_parts_, tile_segments_, spacing_) {
  if (lower_parts_.bytes() > parts.bytes()) parts = lower_parts_;
}

void sort_by_halves::run(stream& on) const {
  by_upper_.run(on);
  find_runs(on, runs_, upper.first * digit_bits, spacing_, tile_segments_);
  sort_short_segments(on, runs_, tile_segments_);
  by_lower_.run(on);
}

}  // namespace stridewise::detail::opencl
