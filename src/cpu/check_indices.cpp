#include "core/jobs/check_indices.hpp"

#include "cpu/indices.hpp"
#include "cpu/jobs.hpp"

namespace stridewise::detail::cpu {

/// A fault ends the call, so no later job looks at the validity. A back end that scatters in order
/// is never asked for the positions.
template <>
void run(const check_indices_job& job, address /*scratch*/) {
  report({first_bad_index(job.shape, job.indices, job.axis), job.call});
}

}  // namespace stridewise::detail::cpu
