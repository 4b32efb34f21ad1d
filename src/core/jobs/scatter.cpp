#include "core/jobs/scatter.hpp"

#include "core/layout/derived_views.hpp"

#include <array>

namespace stridewise::detail {
namespace {

template <class Job>
void cut_into_lanes(Job& job, const any_layout& from, const any_layout& indices, any_layout to,
                    int axis) {
  to.strides[axis] = 0;
  job.shape = split_into_lanes(
      std::array{binding{&from, &job.from}, binding{&indices, &job.indices}, binding{&to, &job.to}},
      axis);
}

}  // namespace

scatter_job make_scatter_job(const any_const_view& from, const any_const_view& indices,
                             const any_view& to, int axis) {
  // Trailing axes that have no gaps on either side, and one index, become part of the element.
  any_layout source = layout_of(from);
  index_t size = from.element_size();
  for (int last = source.rank - 1; last > axis; --last, --source.rank) {
    const bool moves_whole = source.strides[last] == size && to.byte_stride(last) == size &&
                             indices.byte_stride(last) == 0;
    if (source.extents[last] > 1 && !moves_whole) break;
    size *= source.extents[last];
  }
  scatter_job job;
  job.axis = indexed(to, axis, indices.dtype());
  cut_into_lanes(job, source, layout_of(indices), layout_of(to), axis);
  job.element = words_of_elements(job, size, job.axis.stride);
  return job;
}

accumulate_job make_accumulate_job(const any_const_view& from, const any_const_view& indices,
                                   const any_view& to) {
  accumulate_job job;
  job.axis = indexed(to, 0, indices.dtype());
  cut_into_lanes(job, layout_of(from), layout_of(spread_over(indices, from, 0)), layout_of(to), 0);
  return job;
}

}  // namespace stridewise::detail
