#include "core/jobs/scatter.hpp"
#include "cpu/jobs.hpp"
#include "cpu/lane_runs.hpp"
#include "cpu/lane_tiles.hpp"
#include "cpu/numbers.hpp"
#include "cpu/scatter_tasks.hpp"

namespace stridewise::detail::cpu {
namespace {

template <class Operation, class Number>
Number combined(const Operation& op, Number held, Number added) {
  return op.leave(op(op.enter(held), op.enter(added)));
}

/// Only for targets that have the accumulators' type.
template <class Operation>
void add_one_by_one(const Operation op, const arithmetic& math, const scatter_task& task,
                    index_span indices, index_t first) {
  using number = typename Operation::number_type;
  const numbers<number> input{math.from, task.from.along};
  buffer<number, index_reader::capacity> loaded;
  for (index_t lane = 0; lane < task.lanes; ++lane) {
    const number* from = input.read(task.from.at(lane, first), std::ssize(indices), loaded.data());
    task.owned.for_each(indices, task.to.at(lane, 0), 0, [=](index_t i, std::byte* place) {
      prefetch_next_page(from + i, 1);
      number& held = *reinterpret_cast<number*>(place);
      held = combined(op, held, from[i]);
    });
  }
}

template <class Operation>
void add_side_by_side(const Operation op, const arithmetic& math, const scatter_task& task,
                      index_span indices, index_t first) {
  using number = typename Operation::number_type;
  const numbers<number> input{math.from, task.from.across};
  const numbers<number> output{math.to, task.to.across};
  const index_t lanes = task.lanes;
  buffer<number> loaded;
  buffer<number> spare;
  task.owned.for_each_ahead(indices, task.to.first, 0, [&](index_t i, std::byte* row) {
    const number* from = input.read(task.from.at(0, first + i), lanes, loaded.data());
    const number* held = output.read(row, lanes, spare.data());
    number* to = output.room(row, spare.data());
#pragma omp simd
    for (index_t lane = 0; lane < lanes; ++lane) to[lane] = combined(op, held[lane], from[lane]);
    output.write(row, lanes, to);
  });
}

}  // namespace

/// A bad index has ended the call already, so the job is valid.
template <>
void run(const accumulate_job& job, address /*scratch*/) {
  const arithmetic& math = job.math;
  scatter_work work{.shape = job.shape,
                    .from = job.from,
                    .indices = job.indices,
                    .to = job.to,
                    .axis = job.axis,
                    .element_size = size_of(math.to),
                    .widest_strip = tile_bytes / size_of(math.accumulator)};
  work.shape.length = job.count.read(job.shape.length);
  if (work.shape.length == 0) return;
  for_each_task(work, [&](const scatter_task& task) {
    index_reader reader{job.axis, task.indices.along};
    for_each_block({0, task.length}, index_reader::capacity, [&](index_range block) {
      const index_span indices = reader.read(task.indices.at(0, block.begin), block.size());
      with_operation_on_numbers(math, [&](const auto& op) {
        if (task.side_by_side || math.to != math.accumulator) {
          add_side_by_side(op, math, task, indices, block.begin);
        } else {
          add_one_by_one(op, math, task, indices, block.begin);
        }
      });
    });
  });
}

}  // namespace stridewise::detail::cpu
