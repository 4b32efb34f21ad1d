#include "cpu/jobs.hpp"
#include "cpu/numbers.hpp"
#include "cpu/run_along.hpp"
#include "cpu/scan_chunks.hpp"
#include "cpu/segment_tasks.hpp"

namespace stridewise::detail::cpu {
namespace {

template <class Operation>
void scan_one_by_one(const Operation op, const scan_job& job, const segment_batch& batch,
                     index_t lane) {
  using number = typename Operation::number_type;
  using value = typename Operation::value_type;
  const numbers<number> input{job.math.from, batch.strip.elements_in.along};
  const numbers<number> output{job.math.to, batch.strip.elements_out.along};
  const index_range whole = batch.whole();
  std::byte* const place = batch.strip.elements_out.at(lane, whole.begin);
  buffer<number, chunk_length> spare;
  const number* from =
      input.read(batch.strip.elements_in.at(lane, whole.begin), whole.size(), spare.data());
  number* const results = output.room(place, spare.data());
  for (index_t i = 0; i < batch.size(); ++i) {
    const index_t first = batch[i].begin - whole.begin;
    run_along(op, op.identity, from + first, batch[i].size(),
              [op, to = results + first, exclusive = job.exclusive](index_t at, value before,
                                                                    value after) {
                to[at] = op.leave(exclusive ? before : after);
              });
  }
  output.write(place, whole.size(), results);
}

class segmented_scan final : public segment_method {
 public:
  explicit segmented_scan(const segmented_scan_job& job) : plain_{job, job.exclusive} {
    covers_lanes = true;
  }

  void run_batch(const segment_batch& batch) const override {
    const lane_tile& strip = batch.strip;
    if (strip.side_by_side) {
      for (index_t i = 0; i < batch.size(); ++i) {
        const auto [begin, end] = batch[i];
        scan_tile(plain_, no_starts_,
                  {strip.lanes,
                   end - begin,
                   true,
                   strip.elements_in.onwards(begin),
                   strip.elements_out.onwards(begin),
                   {}});
      }
      return;
    }
    with_operation_on_numbers(plain_.math, [&](const auto& op) {
      for (index_t lane = 0; lane < strip.lanes; ++lane) scan_one_by_one(op, plain_, batch, lane);
    });
  }

  index_t scratch_for_long(const arithmetic_job& job) const override {
    return scratch_bytes(scan_job{job});
  }

  void run_long(const arithmetic_job& job, index_t /*segment*/, index_range range,
                address scratch) const override {
    scan_job own{job, plain_.exclusive};
    own.to.origin.offset += range.begin * own.to.stride;
    run(own, scratch);
  }

 private:
  scan_job plain_;
  arithmetic_job no_starts_;
};

}  // namespace

template <>
index_t scratch_bytes(const segmented_scan_job& job) {
  return scratch_for_segments(job, segmented_scan{job});
}

template <>
void run(const segmented_scan_job& job, address scratch) {
  for_each_segment(job, segmented_scan{job}, scratch);
}

}  // namespace stridewise::detail::cpu
