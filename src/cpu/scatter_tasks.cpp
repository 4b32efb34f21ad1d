#include "cpu/scatter_tasks.hpp"

#include "core/host/threads.hpp"
#include "cpu/lane_runs.hpp"

#include <algorithm>

namespace stridewise::detail::cpu {

void for_each_task(const scatter_work& work, const std::function<void(const scatter_task&)>& f) {
  const lanes& shape = work.shape;
  const int threads = threads_for(shape.size() * divide_up(work.element_size, 16));
  lane_strips strips{shape};
  const bool lanes_cross = strips.are_denser(work.to, work.axis.stride);
  const bool side_by_side = std::min(strips.extent(), shape.length) < narrowest_row
                                ? strips.extent() > shape.length
                                : lanes_cross;
  // Lanes with the same indices make rows, which are best kept whole.
  const bool has_rows = lanes_cross && strips.are_denser(work.indices, 1);
  const index_t share = std::max(divide_up(strips.extent(), threads), shortest_run);
  if (has_rows) {
    strips.set_width(work.widest_strip);
  } else if (side_by_side || lanes_cross) {
    strips.set_width(std::min(share, work.widest_strip));
  } else {
    strips.set_width(index_reader::capacity / shape.length);
  }

  // With too few strips, each is cut along its lanes, or if indices repeat, by where they point.
  const index_t bytes_per_index =
      (has_rows && side_by_side ? strips.width() : 1) * work.element_size;
  const index_t wanted = divide_up(threads, strips.count());
  const index_t owners =
      work.indices_repeat ? targets::owners_among(wanted, work.axis, bytes_per_index) : 1;
  const index_t ranges = work.indices_repeat ? 1 : std::min(wanted, shape.length);
  const index_t cuts = owners * ranges;
  const index_t tasks = strips.count() * cuts;
  const auto task_at = [&](index_t number) -> scatter_task {
    const lane_strips::strip own = strips[number / cuts];
    const index_range along = part_of(shape.length, number % ranges, ranges);
    return {.lanes = own.lanes,
            .length = along.size(),
            .side_by_side = side_by_side,
            .from = strips.part_of(work.from, own).onwards(along.begin),
            .indices = strips.part_of(work.indices, own).onwards(along.begin),
            .to = strips.part_of(work.to, own),
            .owned = {work.axis, bytes_per_index, number % owners, owners}};
  };
  const int busy = std::min(threads, threads_for_tasks(tasks));
  parallel_ranges(busy, tasks, [&](index_t begin, index_t end) {
    for (index_t number = begin; number < end; ++number) f(task_at(number));
  });
}

}  // namespace stridewise::detail::cpu
