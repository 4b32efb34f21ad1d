#include "core/jobs/unify_nans.hpp"
#include "opencl/map.hpp"

namespace stridewise::detail::opencl {

template <>
void run(stream& on, const unify_nans_job& job, address /*scratch*/) {
  map(on, {"unify_nans.cl", "unify_nans", {}, direct_items}, job,
      static_cast<cl_int>(job.step.part_size));
}

}  // namespace stridewise::detail::opencl
