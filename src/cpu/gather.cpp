#include "core/host/copy.hpp"
#include "cpu/jobs.hpp"

namespace stridewise::detail::cpu {

template <>
void run(const gather_job& job, address /*scratch*/) {
  report({gather_on_host(job), job.call});
}

}  // namespace stridewise::detail::cpu
