#include "cuda/sort/long_sorter.hpp"

#include "core/layout/lanes.hpp"
#include "cuda/runtime.hpp"
#include "cuda/sort/network_job.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace stridewise::detail::cuda {
namespace {

std::size_t kernel_slot(index_t key_size, bool stable) {
  return 2 * std::countr_zero(static_cast<std::size_t>(key_size)) + (stable ? 1 : 0);
}

bool needs_lists(const sort_job& job, const sort_kernel_info& kernel) {
  return job.shape.length >
         (job.segments.present() ? longest_for_network(job) : kernel.bucket_capacity);
}

index_t blocks_for(const sort_job& job, const sort_kernel_info& kernel) {
  const index_t useful =
      needs_lists(job, kernel) ? job.shape.size() / keys_per_block : job.shape.count;
  return std::clamp<index_t>(useful, 1, kernel.resident_blocks);
}

bool starts_estimated(const sort_job& job, const sort_kernel_info& kernel) {
  const bool one_lane = job.shape.count == 1 && !job.segments.present();
  return one_lane && kernel.may_be_estimated && job.shape.length >= shortest_estimated_lane &&
         job.shape.length <= longest_single_lane;
}

/// The most room that an estimated round leaves empty. Deviations add up to most if buckets are
/// equal.
index_t estimated_slack(index_t size) {
  const index_t sampled = size / estimated_rate + estimated_group;
  const double deviations =
      estimated_deviations * std::sqrt(static_cast<double>(max_fan_out * sampled));
  return estimated_rate *
         (static_cast<index_t>(deviations) + index_t{max_fan_out} * (estimated_margin + 1));
}

void lay_out_lists(const sort_job& job, const sort_kernel_info& kernel, address scratch,
                   scratch_layout& parts, long_sort_plan& plan) {
  sort_state& state = plan.state;
  const index_t size = job.shape.size();
  // The segments of one round are larger than a bucket and, within a lane, share no key.
  index_t segments = size / kernel.bucket_capacity;
  if (job.key_size <= 2 && !state.starts_listed) {
    segments = std::min(segments, job.shape.count << (8 * job.key_size));
  }
  const index_t tiles = size / kernel.tile_size + segments;
  plan.segment_capacity = segments;
  // Small sorts have a group for each block. Two groups in a row pass the limit, unless a segment
  // or the end of a slice lies between them.
  state.group_limit = std::min<index_t>(size / blocks_for(job, kernel), kernel.bucket_capacity);
  plan.bucket_list_capacity = 4 * (size / kernel.bucket_capacity + kernel.resident_blocks);
  if (state.starts_listed) plan.bucket_list_capacity += size / longest_for_network(job);
  const index_t lane_or_segment = state.starts_listed ? 0 : job.shape.length;
  const index_t most_per_table = std::max(most_keys_per_table, lane_or_segment);
  state.keys_per_table =
      std::clamp<index_t>(size / usual_tables + 1, kernel.bucket_capacity, most_per_table);

  const auto take = [&](auto*& list, index_t count) { take_list(scratch, parts, list, count); };
  take(state.counters, 2);
  if (starts_estimated(job, kernel)) take(state.estimated, 1);
  take(state.segments[0], segments);
  take(state.segments[1], segments);
  take(state.tiles, tiles);
  take(state.tile_counts, tiles);
  take(state.chunks, kernel.resident_blocks + segments);
  take(state.buckets, plan.bucket_list_capacity);
  // Spans of 8-bit codes need no table.
  const index_t tables = std::max(std::min(size / kernel.bucket_capacity + 1, usual_tables),
                                  size / most_per_table + 1);
  take(state.tables, job.key_size == 1 ? 0 : tables);
}

}  // namespace

bool keys_are_codes(const sort_job& job) {
  return job.order == make_key_order(find_dtype(number_kind::unsigned_, job.key_size), {});
}

void lay_out_buffers(const sort_job& job, address scratch, scratch_layout& parts,
                     sort_state& state) {
  const auto fresh = [&](index_t element_size) {
    return dense_operand(job.shape, scratch + parts.add(job.shape.size(), element_size),
                         element_size);
  };
  // Scattering into a strided output would waste most of each memory transaction.
  const auto serves = [](const operand& output, index_t element_size) {
    return output.present() && output.stride == element_size;
  };
  const index_t payload_size = job.payload.bytes();
  const bool keys_at_home = serves(job.keys_out, job.key_size);
  const bool payload_at_home = payload_size == 0 || serves(job.payload_out, payload_size);
  state.buffers[spare_buffer].keys = fresh(job.key_size);
  if (state.estimated != nullptr) parts.add(estimated_slack(job.shape.length), job.key_size);
  state.buffers[spare_buffer].payload = fresh(payload_size);
  state.buffers[home_buffer] = {keys_at_home ? job.keys_out : fresh(job.key_size),
                                payload_at_home ? job.payload_out : fresh(payload_size)};
  state.home_is_output = (keys_at_home || !job.keys_out.present()) && payload_at_home;
}

long_sorter::long_sorter(int device, int shared_limit, int processors)
    : device_(device), shared_limit_(shared_limit) {
  for (const index_t key_size : {1, 2, 4, 8}) {
    for (const bool stable : {false, true}) {
      sort_kernel_info& kernel = kernels_[kernel_slot(key_size, stable)];
      kernel = with_unsigned(key_size, [&]<class Key>(Key) {
        return describe_sort_kernel<Key>(stable, shared_limit);
      });
      kernel.load(shared_limit, processors);
    }
  }
}

const sort_kernel_info& long_sorter::kernel_for(const sort_job& job) const {
  const sort_kernel_info& kernel = kernels_[kernel_slot(job.key_size, job.stable)];
  if (kernel.resident_blocks == 0)
    refuse_shared_memory(kernel.shared_bytes, shared_limit_, device_);
  return kernel;
}

long_sort_plan long_sorter::plan(const sort_job& job, address scratch, scratch_layout parts) const {
  const sort_kernel_info& kernel = kernel_for(job);
  long_sort_plan plan;
  sort_state& state = plan.state;
  state.shape = job.shape;
  state.payload = job.payload;
  state.buffers[input_buffer] = {job.keys_in, job.payload_in};
  state.output = {job.keys_out, job.payload_out};
  state.order = job.order;
  state.keys_are_codes = keys_are_codes(job);
  state.starts_listed = job.segments.present();

  if (needs_lists(job, kernel)) lay_out_lists(job, kernel, scratch, parts, plan);
  plan.before_buffers = parts;
  if (needs_lists(job, kernel)) lay_out_buffers(job, scratch, parts, state);
  plan.scratch_bytes = parts.bytes();
  return plan;
}

void long_sorter::launch(const sort_job& job, sort_state state, cudaStream_t stream) const {
  const sort_kernel_info& kernel = kernel_for(job);
  if (needs_lists(job, kernel)) return kernel.launch(blocks_for(job, kernel), stream, state);
  kernel.launch_apart(blocks_for(job, kernel), stream, state);
}

void refuse_shared_memory(int needed, int limit, int device) {
  throw limit_error(message("sort: a block needs ", needed,
                            " bytes, which exceeds local_memory_bytes ", limit,
                            " on cuda:", device));
}

}  // namespace stridewise::detail::cuda
