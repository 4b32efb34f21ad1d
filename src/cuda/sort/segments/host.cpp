// Queues a kernel that lists the segments by their length, and then the sort for each kind.

#include "cuda/sort/sample_sort/host.hpp"
#include "cuda/sort/methods.hpp"
#include "cuda/sort/segments/state.hpp"

#include <algorithm>
#include <utility>

namespace stridewise::detail::cuda {
namespace {

struct segment_plan {
  segment_state state;
  sample_sort_plan longer;
};

segment_plan plan_segments(const sort_job& job, const network_job& network,
                           const sample_sorter& sorter, address scratch) {
  scratch_layout parts;
  segment_counters* counters = nullptr;
  take_list(scratch, parts, counters, 1);
  sample_sort_plan longer = sorter.plan(job, scratch, parts, longest_for_network(job));
  segment_state state{
      .job = network,
      .input = longer.first.buffers[input_buffer],
      .output = longer.first.buffers[output_buffer],
      .offsets = job.segments,
      .length = job.shape.length,
      .counters = counters,
      .longest_short_segment = longest_for_network(job),
      .short_lists = {},
      .limits = longer.first.limits,
      .may_tie = longer.first.codec.has_ties,
      .rounds = longer.rounds,
      .long_segments = {},
      .buckets = {longer.lists[longer.rounds].tasks, longer.most_tasks[longer.rounds]}};
  for (int round = 0; round <= longer.rounds; ++round) {
    // One command clears all the counters.
    longer.lists[round].counters = counters->rounds + round;
    if (round < longer.rounds)
      state.long_segments[round] = {longer.lists[round].segments, longer.most_segments[round]};
  }

  // These lists are used up before the sample sort writes to its buffers.
  parts = longer.before_buffers;
  for (index_t shorter = longest_tiny_segment, slots = network_items;
       auto& list : state.short_lists) {
    list.capacity = std::min(job.segments.count, job.shape.length / (shorter + 1));
    take_list(scratch, parts, list.entries, list.capacity);
    shorter = std::exchange(slots, 2 * slots);
  }
  longer.scratch_bytes = std::max(parts.bytes(), longer.scratch_bytes);
  return {state, longer};
}

class segmented_sort final : public sort_method {
 public:
  segmented_sort(const kernel_loader& loader, const sample_sorter& longer)
      : loader_(loader), longer_(longer) {
    load_listing_kernel();
    load_tiny_segment_kernels();
    load_short_segment_kernels(loader.shared_limit);
  }

  index_t scratch_bytes(const sort_job& job) const override {
    return plan_segments(job, {job, loader_}, longer_, unplaced_scratch()).longer.scratch_bytes;
  }

  void run(const sort_job& job, address scratch, const destination& on) const override {
    segment_plan plan = plan_segments(job, {job, loader_}, longer_, scratch);
    plan.state.faults = on.faults_of(job.call);
    const index_t longest = job.segments.count == 0 ? 0 : job.shape.length;
    list_segments(plan.state, loader_.processors, on.stream);
    sort_tiny_segments(plan.state, loader_.processors, on.stream);
    if (longest > longest_tiny_segment)
      sort_short_segments(plan.state, loader_.processors, on.stream);
    if (longest > longest_for_network(job)) longer_.sort(job, plan.longer, on.stream);
  }

 private:
  kernel_loader loader_;
  const sample_sorter& longer_;
};

}  // namespace

loaded_method load_segmented_sort(const kernel_loader& loader, const sample_sorter& longer) {
  return std::make_unique<segmented_sort>(loader, longer);
}

}  // namespace stridewise::detail::cuda
