#pragma once

#include "core/host/threads.hpp"
#include "core/jobs/map.hpp"

#include <algorithm>

namespace stridewise::detail::cpu {

/// One loop serves every step.
template <class Step>
void run(const map_job<Step>& job, address /*scratch*/) {
  const lanes& shape = job.shape;
  parallel_ranges(threads_for(shape.size()), shape.size(), [&](index_t begin, index_t end) {
    const Step step = job.step;
    for (index_t lane = begin / shape.length; lane * shape.length < end; ++lane) {
      const auto to = shape.walk<std::byte>(job.to, lane);
      const auto from = shape.walk<std::byte>(job.from, lane);
      const index_t first = lane * shape.length;
      const index_t last = std::min(end - first, shape.length);
      for (index_t i = std::max<index_t>(begin - first, 0); i < last; ++i) step(&to[i], &from[i]);
    }
  });
}

}  // namespace stridewise::detail::cpu
