#pragma once

#include "cpu/lane_strips.hpp"
#include "cpu/targets.hpp"

#include <functional>

// How the threads share a scatter. All the elements that go to one place are moved by one thread,
// in the order of their lane.

namespace stridewise::detail::cpu {

/// What `scatter_job` and `accumulate_job` have in common.
struct scatter_work {
  lanes shape;
  operand from;
  operand indices;
  operand to;
  indexed_axis axis;
  index_t element_size = 0;
  index_t widest_strip = 0;
  bool indices_repeat = true;
};

/// A strip of lanes, or a part of one.
struct scatter_task {
  index_t lanes;
  index_t length;
  /// Whether to work on all lanes at once, position by position, and not on one after another.
  bool side_by_side;
  strip_part from;
  strip_part indices;
  strip_part to;
  /// An element that goes elsewhere belongs to another task.
  targets owned;
};

/// Calls `f` for each task, on several threads.
void for_each_task(const scatter_work& work, const std::function<void(const scatter_task&)>& f);

}  // namespace stridewise::detail::cpu
