#include "core/jobs/gather.hpp"

#include <array>

namespace stridewise::detail {

gather_job make_gather_job(const any_const_view& from, const any_const_view& indices,
                           const any_view& to, int axis) {
  gather_job job;
  job.axis = indexed(from, axis, indices.dtype());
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
