#include "core/jobs/scatter.hpp"

#include "core/host/word.hpp"
#include "cpu/jobs.hpp"
#include "cpu/lane_runs.hpp"
#include "cpu/scatter_tasks.hpp"

#include <cstring>

namespace stridewise::detail::cpu {
namespace {

/// `size` is that of an element, as a constant where it can be.
template <class Size>
void move_elements(const scatter_task& task, const indexed_axis& axis, Size size) {
  index_reader reader{axis, task.side_by_side ? task.indices.across : task.indices.along};
  const index_t from_step = task.side_by_side ? task.from.across : task.from.along;
  const index_t to_step = task.side_by_side ? task.to.across : 0;
  const auto move_run = [&](index_t lane, index_t position, index_t count) {
    const std::byte* const from = task.from.at(lane, position);
    task.owned.for_each(
        reader.read(task.indices.at(lane, position), count), task.to.at(lane, 0), to_step,
        [=](index_t i, std::byte* to) { std::memcpy(to, from + i * from_step, size); });
  };
  const index_t lanes_per_run = task.side_by_side ? task.lanes : 1;
  for_each_block({0, task.length}, task.side_by_side ? 1 : index_reader::capacity,
                 [&](index_range block) {
                   for (index_t lane = 0; lane < task.lanes; lane += lanes_per_run)
                     move_run(lane, block.begin, lanes_per_run * block.size());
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
