#include "support/runs.hpp"

void sort_run(trial& made, index_t begin, index_t end, bool opposite) {
  const int axis = made.options.axis;
  const sw::any_view lanes = made.memory.on_host(made.keys);
  const sw::any_view run = lanes.slice(axis, begin, end);
  sw::sort_options options = made.options;
  options.segments.reset();
  if (opposite) {
    using enum sw::order;
    using enum sw::nan_position;
    options.order = options.order == ascending ? descending : ascending;
    options.nans = options.nans == last ? first : last;
  }
  sw::queue q{sw::device{"cpu"}};
  sw::sort(q, run, options);
}

void sort_equal_runs(trial& made, index_t count) {
  const index_t length = made.memory.on_host(made.keys).extent(made.options.axis);
  for (index_t run = 0; run < count; ++run) {
    sort_run(made, run * length / count, (run + 1) * length / count);
  }
}
