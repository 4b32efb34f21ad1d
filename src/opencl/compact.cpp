// No group may wait for another. So one pass marks the picked keys and counts those of each tile, a
// scan adds up the counts, and a second pass writes the outputs.

#include "core/jobs/compact.hpp"
#include "core/jobs/scan.hpp"
#include "core/layout/scratch_layout.hpp"
#include "opencl/jobs.hpp"
#include "opencl/tuning.hpp"

namespace stridewise::detail::opencl {
namespace {

const built_kernel& marking_kernel(stream& on, const key_parts& parts) {
  const macros codes = code_macros(parts.size);
  return on.kernel(
      on.serial_if_faster({.file = "compact/mark_picked.cl",
                           .name = "mark_picked",
                           .defines = parts.count == 1 ? codes.with("ONE_PART") : codes,
                           .items = marked_keys,
                           .local_bytes_each = padded_bytes(marked_keys, code_size(parts.size)) +
                                               team_bytes(sizeof(uint)),
                           .serial_items = marked_keys}));
}

class compaction {
 public:
  compaction(stream& on, const compact_job& job, address scratch)
      : job_(&job),
        marking_(&marking_kernel(on, job.parts)),
        marks_(scratch + parts_.add(divide_up(job.keys.length, marked_keys), sizeof(uint))) {
    totals_.shape.length = divide_up(job.keys.length, marking_->tile());
    totals_.math = make_arithmetic(op::sum, dtype::uint64, dtype::uint64, sizeof(uint));
    totals_.from = {scratch + parts_.add(totals_.shape.length, sizeof(ulong)), sizeof(ulong)};
    totals_.to = totals_.from;
    totals_.exclusive = true;
    scan_scratch_ = scratch + parts_.add(opencl::scratch_bytes(on, totals_));
  }

  index_t scratch_bytes() const { return parts_.bytes(); }

  void run(stream& on) const {
    const compact_job& job = *job_;
    const cl_int starts_runs = job.picks == compact_job::rule::starts_run;
    on.launch(*marking_, totals_.shape.length, job.keys.origin, shape_of(job.keys),
              masks_of(job.parts.order), job.parts.count, starts_runs, marks_, totals_.from.origin);
    opencl::run(on, totals_, scan_scratch_);

    const index_t word_size = job.to.present() ? job.to.element_size : index_t{sizeof(uint)};
    const built_kernel& writing = on.kernel(
        {"compact/write_picked.cl", "write_picked", word_macro(word_size), compacted_items});
    on.launch(writing, divide_up(job.keys.length, writing.tile()), marks_, totals_.to.origin,
              bits_for(marking_->tile()), job.keys.length, starts_runs, job.from.origin,
              job.from.stride, job.to.origin, shape_of(job.to), job.positions.origin,
              shape_of(job.positions), job.ranks.origin, shape_of(job.ranks), job.count);
  }

 private:
  const compact_job* job_;
  const built_kernel* marking_;
  scratch_layout parts_;
  address marks_;
  scan_job totals_;
  address scan_scratch_;
};

}  // namespace

template <>
index_t scratch_bytes(stream& on, const compact_job& job) {
  return compaction{on, job, unplaced_scratch()}.scratch_bytes();
}

template <>
void run(stream& on, const compact_job& job, address scratch) {
  compaction{on, job, scratch}.run(on);
}

}  // namespace stridewise::detail::opencl
