#include "core/jobs/partials.hpp"

namespace stridewise::detail {

reduce_then_finish split_at_chunks(const arithmetic_job& job, index_t chunks, address scratch,
                                   scratch_layout& parts) {
  const index_t size = job.math.value_size();
  lanes one_chunk = job.shape;
  one_chunk.length = 1;
  operand results =
      dense_operand(one_chunk, scratch + parts.add(chunks * job.shape.count, size), size);
  results.stride = job.shape.count * size;

  reduce_then_finish steps{{job}, job};
  steps.first.to = steps.second.from = results;
  steps.first.math.to = steps.second.math.from = job.math.partial();
  steps.second.shape.length = chunks;
  return steps;
}

upper_level level_above(const scan_job& job, index_t chunks, address scratch,
                        scratch_layout& parts) {
  const reduce_then_finish steps = split_at_chunks(job, chunks, scratch, parts);
  scan_job starts{steps.second, true};
  starts.math.to = starts.math.from;
  starts.to = starts.from;
  // Only a rounded sum needs the totals again, for `result_in`.
  if (job.math.is_rounded_sum()) {
    starts.to.origin = scratch + parts.add(starts.shape.size(), job.math.value_size());
  }
  return {steps.first, starts};
}

}  // namespace stridewise::detail
