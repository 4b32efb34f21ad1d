#pragma once

#include "core/jobs/copy.hpp"
#include "core/jobs/device_count.hpp"
#include "core/jobs/tiling.hpp"

#include <array>

namespace stridewise::detail {

/// Copies the first `count` elements of each lane, and writes none of the others.
struct copy_first_job : copy_job {
  device_count count;

  /// Tiles in which the offset of the operand `indices` is an element's position in its lane.
  tiling tiles() const { return {*this, element.size, {.origin = {}, .stride = 1}}; }
};

/// As `make_copy_job`, with lanes along `axis`.
inline copy_first_job make_copy_first_job(const any_const_view& from, const any_view& to, int axis,
                                          device_count count) {
  copy_first_job job{{}, count};
  job.shape = split_into_lanes(
      std::array{binding{&layout_of(to), &job.to}, binding{&layout_of(from), &job.from}}, axis);
  job.element = words_of_elements(job, to.element_size());
  return job;
}

}  // namespace stridewise::detail
