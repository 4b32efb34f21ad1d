#include "core/jobs/fill.hpp"

#include "core/layout/derived_views.hpp"

namespace stridewise::detail {

fill_job make_fill_job(const std::byte* pattern, const any_view& to) {
  const index_t size = to.element_size();
  const any_const_view one{any_layout::blank(address_of(pattern), 0), to.format()};
  fill_job job{make_copy_job(repeated_like(one, to), to)};
  if (job.to.stride == size && job.element.count == 1) {
    // Neighbours are written together, in the widest words that every lane is made of.
    const index_t bits =
        fill_job::widest_word | job.shape.length * size | start_bits(job.shape, job.to);
    job.element.size = job.to.stride = bits & -bits;
    job.shape.length /= job.element.size / size;
  }
  return job;
}

}  // namespace stridewise::detail
