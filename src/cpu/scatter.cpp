#include "core/jobs/scatter.hpp"

#include "core/host/word.hpp"
#include "cpu/jobs.hpp"
#include "cpu/lane_runs.hpp"
#include "cpu/scatter_tasks.hpp"

#include <cstring>
#include <type_traits>

namespace stridewise::detail::cpu {
namespace {

// `size` is that of an element, as a constant where it can be.

/// For lanes that all have the same indices.
template <class Size>
void move_rows(const scatter_task& task, const indexed_axis& axis, Size size) {
  index_reader reader{axis, task.indices.along};
  const index_t lanes = task.lanes;
  const index_t from_step = task.from.across;
  const index_t to_step = task.to.across;
  for_each_block({0, task.length}, index_reader::capacity, [&](index_range block) {
    const index_span indices = reader.read(task.indices.at(0, block.begin), block.size());
    task.owned.for_each_ahead(indices, task.to.first, 0, [&](index_t i, std::byte* __restrict to) {
      const std::byte* const from = task.from.at(0, block.begin + i);
      const auto move_with = [=](auto to_stride, auto from_stride) {
        for (index_t lane = 0; lane < lanes; ++lane)
          std::memcpy(to + lane * to_stride, from + lane * from_stride, size);
      };
      to_step == size&& from_step == 0 ? move_with(size, std::integral_constant<index_t, 0>{})
                                       : move_with(to_step, from_step);
    });
  });
}

template <class Size>
void move_elements(const scatter_task& task, const indexed_axis& axis, Size size) {
  if (task.side_by_side && task.indices.across == 0) return move_rows(task, axis, size);
  index_reader reader{axis, task.side_by_side ? task.indices.across : task.indices.along};
  const index_t from_step = task.side_by_side ? task.from.across : task.from.along;
  const index_t to_step = task.side_by_side ? task.to.across : 0;
  const auto move_run = [&](index_t lane, index_t position, index_t count) {
    const std::byte* const from = task.from.at(lane, position);
    const index_span indices = reader.read(task.indices.at(lane, position), count);
    task.owned.for_each(indices, task.to.at(lane, 0), to_step, [=](index_t i, std::byte* to) {
      prefetch_next_page(from + i * from_step, 1);
      std::memcpy(to, from + i * from_step, size);
    });
  };
  if (task.side_by_side) {
    for (index_t position = 0; position < task.length; ++position)
      move_run(0, position, task.lanes);
    return;
  }
  for_each_block({0, task.length}, index_reader::capacity, [&](index_range block) {
    for (index_t lane = 0; lane < task.lanes; ++lane) move_run(lane, block.begin, block.size());
  });
}

}  // namespace

/// A bad index has ended the call already, so the job is valid.
template <>
void run(const scatter_job& job, address /*scratch*/) {
  const index_t size = job.element.bytes();
  const scatter_work work{.shape = job.shape,
                          .from = job.from,
                          .indices = job.indices,
                          .to = job.to,
                          .axis = job.axis,
                          .element_size = size,
                          .widest_strip = index_reader::capacity,
                          .indices_repeat = job.indices_repeat != scatter_job::repeats::never};
  for_each_task(work, [&](const scatter_task& task) {
    with_word(size, [&]<class Word>(Word) {
      if (size != sizeof(Word)) return move_elements(task, job.axis, size);
      move_elements(task, job.axis, std::integral_constant<index_t, sizeof(Word)>{});
    });
  });
}

}  // namespace stridewise::detail::cpu
