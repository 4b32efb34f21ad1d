#include "core/jobs/check_indices.hpp"

#include "core/numbers/conversion.hpp"
#include "cpu/indices.hpp"
#include "cpu/jobs.hpp"

namespace stridewise::detail::cpu {

namespace {

void write_positions(const check_indices_job& job) {
  job.axis.with_index_type([&]<class Index>(Index) {
    with_unsigned(job.position_size, [&]<class Position>(Position) {
      for (index_t lane = 0; lane < job.shape.count; ++lane) {
        const auto indices = job.shape.walk<const Index>(job.indices, lane);
        const auto positions = job.shape.walk<Position>(job.positions, lane);
        for (index_t i = 0; i < job.shape.length; ++i) {
          positions[i] = static_cast<Position>(job.axis.position(widen<index_t>(indices[i])));
        }
      }
    });
  });
}

}  // namespace

/// A fault ends the call, so no later job looks at the validity.
template <>
void run(const check_indices_job& job, address /*scratch*/) {
  report({first_bad_index(job.shape, job.indices, job.axis), job.call});
  if (job.positions.present()) write_positions(job);
}

}  // namespace stridewise::detail::cpu
