#include "core/jobs/renumber.hpp"
#include "opencl/map.hpp"

namespace stridewise::detail::opencl {

template <>
void run(stream& on, const renumber_job& job, address /*scratch*/) {
  const renumber_step& step = job.step;
  map(on, {"renumber.cl", "renumber", {}, direct_items}, job, static_cast<cl_int>(step.index_size),
      step.group_bits, step.chosen, step.tail_group);
}

}  // namespace stridewise::detail::opencl
