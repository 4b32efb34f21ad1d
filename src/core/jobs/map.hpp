#pragma once

#include "core/layout/lanes.hpp"

#include <stridewise/any_view.hpp>

#include <array>

namespace stridewise::detail {

/// Calls `step(to[i], from[i])` with the addresses of each element. `to` is aligned.
template <class Step>
struct map_job {
  lanes shape;
  operand to;
  operand from;
  Step step;
};

/// The views have one shape, and are not empty.
template <class Step>
map_job<Step> make_map_job(const Step& step, const any_view& to, const any_const_view& from) {
  map_job<Step> job{.shape = {}, .to = {}, .from = {}, .step = step};
  job.shape = split_into_lanes(
      std::array{binding{&layout_of(to), &job.to}, binding{&layout_of(from), &job.from}});
  return job;
}

}  // namespace stridewise::detail
