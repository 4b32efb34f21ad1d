#pragma once

#include "core/jobs/reduce.hpp"
#include "core/jobs/scan.hpp"
#include "core/layout/scratch_layout.hpp"

// How back ends reduce and scan lanes that are too long for one pass.

namespace stridewise::detail {

/// Cuts each lane into chunks, and writes one result for each; `to.stride` lies between them.
struct reduce_pass : arithmetic_job {};

/// A job in two steps: one that reduces chunks of each lane to partial results in scratch, and the
/// job's own work on lanes of those.
struct reduce_then_finish {
  reduce_pass first;
  arithmetic_job second;
};

reduce_then_finish split_at_chunks(const arithmetic_job& job, index_t chunks, address scratch,
                                   scratch_layout& parts);

/// Cuts a reduction into the levels of a tree, whose depth is what bounds the rounding errors, and
/// calls `run` with each. `chunks_in(pass)` is 1, or less than the length of the pass's lanes, and
/// does not depend on `pass.to`. Returns the bytes of scratch.
template <class Chunks, class Run>
index_t for_each_pass(const reduce_job& job, address scratch, Chunks chunks_in, Run run) {
  scratch_layout parts;
  for (reduce_pass pass{job};;) {
    const index_t chunks = chunks_in(pass);
    if (chunks == 1 && (!job.joins_lanes || pass.shape.count == 1)) {
      run(pass);
      return parts.bytes();
    }
    const reduce_then_finish steps = split_at_chunks(pass, chunks, scratch, parts);
    run(steps.first);
    pass = {steps.second};
    if (job.joins_lanes) {
      pass.shape = {.length = pass.shape.size()};
      pass.from = dense_operand(pass.shape, pass.from.origin, pass.math.value_size());
    }
  }
}

template <class Chunks>
index_t bytes_of_partials(const reduce_job& job, Chunks chunks_in) {
  return for_each_pass(job, unplaced_scratch(), chunks_in, [](const reduce_pass&) {});
}

/// What a scan in several passes does before it scans each chunk: it finds their totals, and scans
/// those to get the result before each.
struct upper_level {
  reduce_pass totals;
  scan_job starts;
};

upper_level level_above(const scan_job& job, index_t chunks, address scratch,
                        scratch_layout& parts);

}  // namespace stridewise::detail
