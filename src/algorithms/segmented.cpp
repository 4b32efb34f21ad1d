#include "algorithms/segmented.hpp"

#include "algorithms/sort/steps.hpp"

#include <array>

namespace stridewise::detail {
namespace {

template <class Job>
Job make_job(const any_const_view& from, const any_view& to, int axis, const arithmetic& math,
             const any_const_view& offsets) {
  Job job;
  job.shape = split_into_lanes(
      std::array{binding{&layout_of(from), &job.from}, binding{&layout_of(to), &job.to}}, axis);
  job.math = math;
  job.segments = describe_offsets(offsets);
  return job;
}

}  // namespace

void reduce_segments(const pipeline& work, const any_const_view& from, const any_view& to, int axis,
                     const arithmetic& math, const any_const_view& offsets, device_count count) {
  auto job = make_job<segmented_reduce_job>(from, to, axis, math, offsets);
  job.count = count;
  work.submit(job);
}

void scan_segments(const pipeline& work, const any_const_view& from, const any_view& to, int axis,
                   const arithmetic& math, const any_const_view& offsets, bool exclusive) {
  auto job = make_job<segmented_scan_job>(from, to, axis, math, offsets);
  job.exclusive = exclusive;
  work.submit(job);
}

void check_offsets_alone(pipeline work, const any_const_view& offsets, index_t length) {
  if (length == 0) return check_offsets_of_nothing(work, offsets);
  const any_view lane = work.reserve(dtype::uint8, {length});
  work.fill(lane, 0);
  const arithmetic math =
      make_arithmetic(op::sum, lane.dtype(), lane.dtype(), work.device().narrowest_accumulator());
  scan_segments(work, lane, lane, 0, math, offsets, false);
}

}  // namespace stridewise::detail
