#pragma once

#include "core/host/threads.hpp"
#include "core/jobs/map.hpp"
#include "cpu/lane_runs.hpp"

namespace stridewise::detail::cpu {

/// One loop serves every step.
template <class Step>
void run(const map_job<Step>& job, address /*scratch*/) {
  const lanes& shape = job.shape;
  parallel_ranges(threads_for(shape.size()), shape.size(), [&](index_t begin, index_t end) {
    const Step step = job.step;
    for_each_run(shape, {begin, end}, [&](index_t lane, index_range run) {
      const auto to = shape.walk<std::byte>(job.to, lane);
      const auto from = shape.walk<std::byte>(job.from, lane);
      for (index_t i = run.begin; i < run.end; ++i) step(&to[i], &from[i]);
    });
  });
}

}  // namespace stridewise::detail::cpu
