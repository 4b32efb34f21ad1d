#include "core/jobs/copy.hpp"

#include <array>

namespace stridewise::detail {

copy_job make_copy_job(const any_const_view& from, const any_view& to) {
  copy_job job;
  const std::array<binding, 2> views{{{&layout_of(to), &job.to}, {&layout_of(from), &job.from}}};
  lay_out(job, views, to.element_size());
  return job;
}

void lay_out(copy_job& job, std::span<const binding> views, index_t element_size,
             index_t picked_stride) {
  job.shape = split_into_lanes(views);
  const bool one_index = views.size() < 3 || views[2].part->stride == 0;
  if (job.to.stride == element_size && job.from.stride == element_size && one_index) {
    element_size *= job.shape.length;
    take_lane_from_outer(job.shape, views, job.shape.outer_rank - 1);
  }
  job.element = words_of_elements(job, element_size, picked_stride);
}

words words_of_elements(const copy_job& job, index_t element_size, index_t more_bits) {
  const index_t bits = 16 | element_size | more_bits | job.from.stride | job.to.stride |
                       start_bits(job.shape, job.from) | start_bits(job.shape, job.to);
  const index_t word = bits & -bits;
  return {word, element_size / word};
}

}  // namespace stridewise::detail
