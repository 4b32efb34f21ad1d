#include "core/jobs/copy_first.hpp"
#include "core/host/copy.hpp"
#include "cpu/jobs.hpp"

namespace stridewise::detail::cpu {

template <>
void run(const copy_first_job& job, address /*scratch*/) {
  copy_job first = job;
  first.shape.length = job.count.read(job.shape.length);
  if (first.shape.length > 0) copy_on_host(first);
}

}  // namespace stridewise::detail::cpu
