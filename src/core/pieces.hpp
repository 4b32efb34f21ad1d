#pragma once

#include "core/jobs.hpp"
#include "core/lanes.hpp"
#include "core/memory.hpp"

namespace stridewise::detail {

/// A job in two steps: one that reduces pieces of each lane to accumulators in scratch, and the
/// job's own work on lanes of those.
struct two_steps {
  reduce_job first;
  arithmetic_job second;
};

inline two_steps split_at_pieces(const arithmetic_job& job, index_t pieces, address scratch,
                                 scratch_layout& parts) {
  const index_t size = size_of(job.math.accumulator);
  lanes one_piece = job.shape;
  one_piece.length = 1;
  operand results =
      dense_operand(one_piece, scratch + parts.add(pieces * job.shape.count, size), size);
  results.stride = job.shape.count * size;

  two_steps steps{{job}, job};
  steps.first.to = steps.second.from = results;
  steps.first.math.to = steps.second.math.from = job.math.accumulator;
  steps.second.shape.length = pieces;
  return steps;
}

}  // namespace stridewise::detail
