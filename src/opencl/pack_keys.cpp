#include "core/jobs/pack_keys.hpp"
#include "opencl/map.hpp"

namespace stridewise::detail::opencl {

template <>
void run(stream& on, const pack_job& job, address /*scratch*/) {
  const pack_step& step = job.step;
  map(on, {"pack_keys.cl", "pack", macros{}.with("BITS", word_type(step.code_size)), direct_items},
      job, masks_of(step.order), cl_int{step.choice}, cl_int{step.nans_last},
      static_cast<cl_int>(step.word_size), step.shift);
}

}  // namespace stridewise::detail::opencl
