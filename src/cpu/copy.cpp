#include "core/host/copy.hpp"
#include "core/jobs/fill.hpp"
#include "cpu/jobs.hpp"

namespace stridewise::detail::cpu {

template <>
void run(const copy_job& job, address /*scratch*/) {
  copy_on_host(job);
}

template <>
void run(const fill_job& job, address /*scratch*/) {
  copy_on_host(job);
}

}  // namespace stridewise::detail::cpu
