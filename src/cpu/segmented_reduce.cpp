#include "cpu/jobs.hpp"
#include "cpu/lane_runs.hpp"
#include "cpu/numbers.hpp"
#include "cpu/reduce.hpp"
#include "cpu/segment_tasks.hpp"

#include <algorithm>

namespace stridewise::detail::cpu {
namespace {

/// A short segment has so many running results, each of which takes in at most a group of numbers
/// before it joins the segment's result.
constexpr index_t fold_width = 8;
constexpr index_t fold_length = fold_width * group_length;

template <class Operation, class Number, class T = typename Operation::value_type>
T fold_short(const Operation& op, const Number* numbers, index_t length) {
  T result = op.identity;
  index_t first = 0;
  // Scaled products branch, so vectors would gain them nothing.
  if (!is_scaled<Operation> && length >= fold_width) {
    T results[fold_width];
    std::fill_n(results, fold_width, op.identity);
    for (; first + fold_width <= length; first += fold_width) {
#pragma omp simd
      for (index_t i = 0; i < fold_width; ++i)
        results[i] = op(results[i], op.enter(numbers[first + i]));
    }
    result = op(op(op(results[0], results[4]), op(results[2], results[6])),
                op(op(results[1], results[5]), op(results[3], results[7])));
  }
  for (; first < length; ++first) result = op(result, op.enter(numbers[first]));
  return result;
}

template <class Operation>
void reduce_one_by_one(const Operation op, const arithmetic& math, const segment_batch& batch,
                       index_t lane) {
  using number = typename Operation::number_type;
  const strip_part& from = batch.strip.elements_in;
  const strip_part& to = batch.strip.elements_out;
  const numbers<number> input{math.from, from.along};
  const numbers<number> output{math.to, to.along};
  buffer<number, chunk_length> loaded;
  buffer<number, segments_per_batch> spare;
  number* const results = output.room(to.at(lane, batch.first), spare.data());

  index_range window{0, 0};
  const number* chunk = nullptr;
  for (index_t i = 0; i < batch.size(); ++i) {
    auto result = op.identity;
    for_each_block(batch[i], fold_length, [&](index_range part) {
      if (part.end > window.end) {
        window = {part.begin, std::min(part.begin + chunk_length, batch.whole().end)};
        chunk = input.read(from.at(lane, window.begin), window.size(), loaded.data());
      }
      result = op(result, fold_short(op, chunk + (part.begin - window.begin), part.size()));
    });
    results[i] = op.leave(result);
  }
  output.write(to.at(lane, batch.first), batch.size(), results);
}

class segmented_reduction final : public segment_method {
 public:
  explicit segmented_reduction(const arithmetic& math) : math_(math) {
    longest_batched = group_length * fold_length;
  }

  void run_batch(const segment_batch& batch) const override {
    const lane_tile& strip = batch.strip;
    if (strip.side_by_side) {
      for (index_t i = 0; i < batch.size(); ++i) {
        reduce_tile(math_, {strip.lanes,
                            batch[i].size(),
                            true,
                            strip.elements_in.onwards(batch[i].begin),
                            {},
                            strip.elements_out.onwards(batch.first + i)});
      }
      return;
    }
    with_operation_on_numbers(math_, [&](const auto& op) {
      with_wide_vectors([&] {
        for (index_t lane = 0; lane < strip.lanes; ++lane)
          reduce_one_by_one(op, math_, batch, lane);
      });
    });
  }

  index_t scratch_for_long(const arithmetic_job& job) const override {
    return scratch_bytes(reduce_job{job});
  }

  void run_long(const arithmetic_job& job, index_t segment, index_range /*range*/,
                address scratch) const override {
    reduce_job own{job};
    own.to.origin.offset += segment * own.to.stride;
    own.to.stride = 0;
    run(own, scratch);
  }

 private:
  const arithmetic& math_;
};

}  // namespace

template <>
index_t scratch_bytes(const segmented_reduce_job& job) {
  return scratch_for_segments(job, segmented_reduction{job.math});
}

template <>
void run(const segmented_reduce_job& job, address scratch) {
  segmented_job counted = job;
  counted.segments.count = job.count.read(job.segments.count);
  for_each_segment(counted, segmented_reduction{job.math}, scratch);
}

}  // namespace stridewise::detail::cpu
