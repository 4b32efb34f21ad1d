// Chooses the method from the length of the lanes or segments; docs/sorting.md has the table.
//
// A network's tile takes neighbouring lanes together, so it reads and writes any layout in whole
// sectors for as long as enough lanes fit. Core transposes longer lanes that cross.

#include "cuda/sort.hpp"

#include "cuda/driver.hpp"
#include "cuda/runner.hpp"
#include "cuda/runtime.hpp"
#include "cuda/sort/bitonic/lanes.hpp"
#include "cuda/sort/counting_sort.hpp"
#include "cuda/sort/enumeration_sort.hpp"
#include "cuda/sort/radix_sort.hpp"
#include "cuda/sort/sample_sort/host.hpp"
#include "cuda/sort/segments/state.hpp"

#include <algorithm>
#include <cstdint>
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

/// Chooses the method for each sort, and launches it in the context that was current at first.
class sort_runner final : public runner<sort_job> {
 public:
  explicit sort_runner(int device);

  index_t scratch_bytes(const sort_job& job) const override;
  void run(const sort_job& job, address scratch, const destination& on) const override;

 private:
  enum class method : std::uint8_t {
    segments,
    network,
    enumeration_sort,
    counting_sort,
    radix_sort,
    sample_sort
  };

  method choose(const sort_job& job) const;
  /// Throws `limit_error` if not even half a tile fits the device.
  network_job network_for(const sort_job& job) const;
  void sort_segments(const sort_job& job, address scratch, const fault_sink& faults,
                     cudaStream_t stream) const;

  kernel_loader loader_;
  sample_sorter sample_sorter_;
  enumeration_sorter enumeration_sorter_;
  counting_sorter counting_sorter_;
  lsd_sorter lsd_sorter_;
};

sort_runner::sort_runner(int device)
    : loader_{.device = device,
              .shared_limit = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
              .processors = processors_in_context(device),
              .starts_early = can_start_early(listing_kernel<std::uint32_t>().function)},
      sample_sorter_(loader_),
      enumeration_sorter_(loader_),
      counting_sorter_(loader_),
      lsd_sorter_(loader_) {
  load_short_lane_kernels(loader_.shared_limit);
  load_short_segment_kernels(loader_.shared_limit);
  load_tiny_segment_kernels();
  load_listing_kernel();
}

sort_runner::method sort_runner::choose(const sort_job& job) const {
  const lanes& shape = job.shape;
  if (job.segments.present()) return method::segments;
  // Only the network can cut lanes, and `limits_of_sort` keeps those short enough for it.
  if (job.kept < shape.length) return method::network;
  const bool few = shape.count <= loader_.wave();
  if (shape.length <= (few ? longest_of_few_lanes : longest_for_network(job)))
    return method::network;

  if (shape.count == 1 && enumeration_sorter_.takes(job)) return method::enumeration_sort;
  const int rounds = sample_sorter_.rounds_for(job);
  if (shape.count > 1 || rounds == 0 || shape.length > longest_counted_lane)
    return method::sample_sort;
  if (counting_sorter_.takes(job)) return method::counting_sort;
  // The sample sort moves each record once more than it has rounds.
  return lsd_sorter::passes_for(job) <= std::min(rounds, 2) ? method::radix_sort
                                                            : method::sample_sort;
}

network_job sort_runner::network_for(const sort_job& job) const {
  const network_job network{job, loader_.shared_limit - segment_table_bytes};
  loader_.require_shared_memory(network.shared_bytes(most_lane_bits) + segment_table_bytes);
  return network;
}

index_t sort_runner::scratch_bytes(const sort_job& job) const {
  switch (choose(job)) {
    case method::segments:
      return plan_segments(job, network_for(job), sample_sorter_, unplaced_scratch())
          .longer.scratch_bytes;
    case method::network: network_for(job); return 0;
    case method::enumeration_sort: return 0;
    case method::counting_sort: return counting_sorter::scratch_bytes(job);
    case method::radix_sort: return lsd_sorter_.scratch_bytes(job);
    case method::sample_sort: break;
  }
  return sample_sorter_.plan(job, unplaced_scratch()).scratch_bytes;
}

void sort_runner::run(const sort_job& job, address scratch, const destination& on) const {
  switch (choose(job)) {
    case method::segments: return sort_segments(job, scratch, on.faults_of(job.call), on.stream);
    case method::network: return sort_short_lanes(job, network_for(job), on.stream);
    case method::enumeration_sort: return enumeration_sorter_.sort(job, on.stream);
    case method::counting_sort: return counting_sorter_.sort(job, scratch, on.stream);
    case method::radix_sort: return lsd_sorter_.sort(job, scratch, on.stream);
    case method::sample_sort:
      return sample_sorter_.sort(job, sample_sorter_.plan(job, scratch), on.stream);
  }
}

void sort_runner::sort_segments(const sort_job& job, address scratch, const fault_sink& faults,
                                cudaStream_t stream) const {
  segment_plan plan = plan_segments(job, network_for(job), sample_sorter_, scratch);
  plan.state.faults = faults;
  const index_t longest = job.segments.count == 0 ? 0 : job.shape.length;
  list_segments(plan.state, loader_.processors, stream);
  sort_tiny_segments(plan.state, loader_.processors, stream);
  if (longest > longest_tiny_segment) sort_short_segments(plan.state, loader_.processors, stream);
  if (longest > longest_for_network(job)) sample_sorter_.sort(job, plan.longer, stream);
}

}  // namespace

sort_limits limits_of_sort(index_t element_size) {
  return {.longest_crossed_lane =
              network_slots * std::min<index_t>(element_size, sector_bytes) / sector_bytes,
          .longest_cut_lane = longest_network_lane,
          .few_keys = keys_in_one_wave};
}

template <>
loaded<sort_job> load<sort_job>(int device) {
  return std::make_unique<sort_runner>(device);
}

}  // namespace stridewise::detail::cuda
