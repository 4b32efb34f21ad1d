// A single lane gets the whole device: see sort/lane_sorter.cpp. For several lanes or segments, the
// method follows from their length:
//
//   up to 8, for segments   one thread ranks its keys                        sort/segments.cu
//   up to a few thousand    a team of threads runs a sorting network         sort/network_sort.cuh
//   up to a bucket          one block does a counting sort on chip           sort/finish.cuh
//   longer                  the grid partitions it into buckets first        sort/kernel.cu
//
// A network's tile takes neighbouring lanes together, so it reads and writes any layout in whole
// sectors for as long as enough lanes fit. Core transposes longer lanes that cross.

#include "cuda/sort.hpp"

#include "cuda/driver.hpp"
#include "cuda/runner.hpp"
#include "cuda/runtime.hpp"
#include "cuda/sort/lane_sorter.hpp"
#include "cuda/sort/long_sorter.hpp"
#include "cuda/sort/network_job.hpp"
#include "cuda/sort/segments.hpp"
#include "cuda/sort/short_lanes.hpp"

#include <algorithm>
#include <utility>

namespace stridewise::detail::cuda {
namespace {

struct segment_plan {
  segment_state state;
  sort_state long_state;
  index_t scratch_bytes = 0;
};

segment_plan plan_segments(const sort_job& job, const network_job& network,
                           const long_sorter& sorter, address scratch) {
  const auto column = [](const operand& part) {
    return strided_ptr<std::byte>{part.origin.pointer(), bytes{part.stride}};
  };
  scratch_layout parts;
  segment_counters* counters = nullptr;
  take_list(scratch, parts, counters, 1);
  long_sort_plan longer = sorter.plan(job, scratch, parts);
  longer.state.counters = counters->rounds;
  segment_state state{
      .job = network,
      .columns = {column(job.keys_in), column(job.keys_out), column(job.payload_out)},
      .offsets = job.segments,
      .length = job.shape.length,
      .counters = counters,
      .longest_short_segment = longest_for_network(job),
      .short_lists = {},
      .buckets = {longer.state.buckets, longer.bucket_list_capacity},
      .long_segments = {longer.state.segments[0], longer.segment_capacity},
      .bucket_capacity = sorter.kernel_for(job).bucket_capacity,
      .tile_size = sorter.kernel_for(job).tile_size};

  // These lists are used up before the long sort writes to its buffers.
  parts = longer.before_buffers;
  for (index_t shorter = longest_tiny_segment, slots = network_items;
       auto& list : state.short_lists) {
    list.capacity = std::min(job.segments.count, job.shape.length / (shorter + 1));
    take_list(scratch, parts, list.entries, list.capacity);
    shorter = std::exchange(slots, 2 * slots);
  }
  return {state, longer.state, std::max(parts.bytes(), longer.scratch_bytes)};
}

/// Chooses the method for each sort, and launches it in the context that was current at first.
class sort_runner final : public runner<sort_job> {
 public:
  explicit sort_runner(int device);

  index_t scratch_bytes(const sort_job& job) const override;
  void run(const sort_job& job, address scratch, const destination& on) const override;

 private:
  /// Throws `limit_error` if not even half a tile fits the device.
  network_job network_for(const sort_job& job) const;
  bool suits_network(const sort_job& job) const;
  bool suits_whole_device(const sort_job& job) const;
  void sort_segments(const sort_job& job, address scratch, const fault_sink& faults,
                     cudaStream_t stream) const;

  int device_;
  int shared_limit_;
  int processors_;
  long_sorter long_sorter_;
  lane_sorter lane_sorter_;
};

sort_runner::sort_runner(int device)
    : device_(device),
      shared_limit_(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device)),
      processors_(processors_in_context(device)),
      long_sorter_(device, shared_limit_, processors_),
      lane_sorter_(long_sorter_, shared_limit_, processors_) {
  load_short_lane_kernels(shared_limit_);
  load_short_segment_kernels(shared_limit_);
  load_segment_kernels();
}

network_job sort_runner::network_for(const sort_job& job) const {
  const network_job network{job, shared_limit_ - segment_table_bytes};
  const int needed = network.shared_bytes(most_lane_bits) + segment_table_bytes;
  if (needed > shared_limit_) refuse_shared_memory(needed, shared_limit_, device_);
  return network;
}

bool sort_runner::suits_network(const sort_job& job) const {
  // Only the network can cut lanes, and `limits_of_sort` keeps those short enough for it.
  if (job.kept < job.shape.length) return true;
  const bool few = job.shape.count <= index_t{processors_} * blocks_per_processor;
  return job.shape.length <= (few ? longest_of_few_lanes : longest_for_network(job));
}

bool sort_runner::suits_whole_device(const sort_job& job) const {
  return !suits_network(job) && lane_sorter_.takes(job);
}

index_t sort_runner::scratch_bytes(const sort_job& job) const {
  if (suits_whole_device(job)) return lane_sorter_.scratch_bytes(job);
  if (!job.segments.present() && !suits_network(job)) {
    return long_sorter_.plan(job, unplaced_scratch(), {}).scratch_bytes;
  }
  const network_job network = network_for(job);
  if (!job.segments.present()) return 0;
  return plan_segments(job, network, long_sorter_, unplaced_scratch()).scratch_bytes;
}

void sort_runner::run(const sort_job& job, address scratch, const destination& on) const {
  if (suits_whole_device(job)) return lane_sorter_.sort(job, scratch, on.stream);
  if (job.segments.present()) return sort_segments(job, scratch, on.faults_of(job.call), on.stream);
  if (suits_network(job)) return sort_short_lanes(job, network_for(job), on.stream);
  long_sorter_.launch(job, long_sorter_.plan(job, scratch, {}).state, on.stream);
}

void sort_runner::sort_segments(const sort_job& job, address scratch, const fault_sink& faults,
                                cudaStream_t stream) const {
  segment_plan plan = plan_segments(job, network_for(job), long_sorter_, scratch);
  plan.state.faults = faults;
  const index_t longest = job.segments.count == 0 ? 0 : job.shape.length;
  list_segments(plan.state, processors_, stream);
  sort_tiny_segments(plan.state, processors_, stream);
  if (longest > longest_tiny_segment) sort_short_segments(plan.state, processors_, stream);
  if (longest > longest_for_network(job)) long_sorter_.launch(job, plan.long_state, stream);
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
