#include "core/jobs/copy.hpp"

#include "core/layout/lanes.hpp"

#include <array>
#include <span>

namespace stridewise::detail {
namespace {

/// Fills in the job's shape and element, from the views of `to`, `from` and any indices. Multiples
/// of `picked_stride` are added to addresses in `from`.
void lay_out(copy_job& job, std::span<const binding> views, index_t element_size,
             index_t picked_stride = 0) {
  job.shape = split_into_lanes(views);
  const bool one_index = views.size() < 3 || views[2].part->stride == 0;
  if (job.to.stride == element_size && job.from.stride == element_size && one_index) {
    element_size *= job.shape.length;
    take_lane_from_outer(job.shape, views, job.shape.outer_rank - 1);
  }
  const index_t bits = 16 | element_size | picked_stride | job.from.stride | job.to.stride |
                       start_bits(job.shape, job.from) | start_bits(job.shape, job.to);
  const index_t word = bits & -bits;
  job.element = {word, element_size / word};
}

}  // namespace

copy_job make_copy_job(const any_const_view& from, const any_view& to) {
  copy_job job;
  const std::array<binding, 2> views{{{&layout_of(to), &job.to}, {&layout_of(from), &job.from}}};
  lay_out(job, views, to.element_size());
  return job;
}

gather_job make_gather_job(const any_const_view& from, const any_const_view& indices,
                           const any_view& to, int axis) {
  gather_job job;
  job.axis = {.extent = from.extent(axis),
              .stride = from.extent(axis) > 1 ? from.byte_stride(axis) : 0,
              .index_size = indices.element_size(),
              .is_signed = kind_of(indices.dtype()) == number_kind::signed_};
  any_layout lane_starts = layout_of(from);
  for (int other = 0; other < from.rank(); ++other) {
    if (other == axis || from.extent(other) == 1) lane_starts.strides[other] = 0;
  }
  any_layout repeated = layout_of(indices);
  while (repeated.rank < to.rank()) repeated.append(to.extent(repeated.rank), 0);
  const std::array<binding, 3> views{
      {{&layout_of(to), &job.to}, {&lane_starts, &job.from}, {&repeated, &job.indices}}};
  lay_out(job, views, to.element_size(), job.axis.stride);
  return job;
}

}  // namespace stridewise::detail
