#include "cuda/sort/sample_sort/host.hpp"

#include <algorithm>
#include <chrono>

namespace stridewise::detail::cuda {
namespace {

/// Keys and payload take turns in a `staged_tile`.
int staged_bytes(const sort_kernel& partition, index_t key_size, index_t payload_size) {
  return line_bytes + partition.size * static_cast<int>(std::max(key_size, payload_size));
}

bool is_single_lane(const sort_job& job) { return job.shape.count == 1 && !job.segments.present(); }

void lay_out_lists(const sort_job& job, address scratch, scratch_layout& parts,
                   sample_sort_plan& plan) {
  const auto take = [&](auto*& list, index_t count) { take_list(scratch, parts, list, count); };
  const int last = std::max(plan.rounds - 1, 0);
  const index_t most_tiles = plan.rounds == 0 ? 0 : plan.most_tasks[last];
  round_counters* counters = nullptr;
  block_task* tiles = nullptr;
  if (!job.segments.present()) take(counters, max_rounds + 1);
  take(tiles, most_tiles);
  for (int round = 0; round <= plan.rounds; ++round) {
    plan.lists[round] = {.counters = counters == nullptr ? nullptr : counters + round,
                         .tasks = tiles};
    take(plan.lists[round].segments, plan.most_segments[round]);
  }
  take(plan.lists[plan.rounds].tasks, plan.most_tasks[plan.rounds]);
  take(plan.first.trends, block_threads);
  for (int i = 0; i < std::min(plan.rounds, 2); ++i)
    take(plan.run_entries[i], most_tiles * run_table::entries_per_tile);
  const index_t each = job.key_size == 8 ? sizeof(segment_buckets<std::uint64_t>)
                                         : sizeof(segment_buckets<std::uint32_t>);
  plan.first.buckets = (scratch + parts.add(plan.most_segments[last], each)).pointer();
}

/// The output serves as the second buffer where it is dense.
void lay_out_buffers(const sort_job& job, address scratch, scratch_layout& parts,
                     sample_sort_plan& plan) {
  const auto output_or_fresh = [&](const operand& output, index_t element_size) {
    const bool serves = output.present() && output.stride == element_size;
    return serves ? output : take_column(job, scratch, parts, element_size);
  };
  const index_t payload_size = plan.first.payload.bytes();
  if (plan.rounds >= 1)
    plan.buffers[0] = {output_or_fresh({}, job.key_size), output_or_fresh({}, payload_size)};
  if (plan.rounds >= 2) {
    plan.buffers[1] = {output_or_fresh(job.keys_out, job.key_size),
                       output_or_fresh(job.payload_out, payload_size)};
  }
}

/// The kernel that can draw as many samples as segments of that size call for.
const sort_kernel& splitters_for(const kernel_sizes& sizes, const sort_round& round, index_t size) {
  return smallest_for(
      sizes, plan_buckets(round.limits, size, round.rounds_left, sizes.back().size).samples());
}

}  // namespace

template <class Code, bool Stable>
sample_sorter::kernel_set sample_sorter::load() const {
  return {.splitters = loader_.load(splitter_kernels<Code>()),
          .partitions = loader_.load(partition_kernels<Code, Stable>(),
                                     [](const sort_kernel& kernel) {
                                       return staged_bytes(kernel, sizeof(Code),
                                                           Stable ? sort_job::max_payload : 0);
                                     }),
          .listing = loader_.load(listing_kernel<Code>()),
          .local_sorts = loader_.load(local_sort_kernels<Code, Stable>())};
}

sample_sorter::sample_sorter(const kernel_loader& loader)
    : loader_(loader),
      long_lanes_(loader.load(long_lane_kernel())),
      kernels_{load<std::uint32_t, false>(), load<std::uint32_t, true>(),
               load<std::uint64_t, false>(), load<std::uint64_t, true>()} {}

const sample_sorter::kernel_set& sample_sorter::kernels_for(const sort_job& job) const {
  return kernels_[(job.key_size == 8 ? 2 : 0) + (job.stable ? 1 : 0)];
}

bool sample_sorter::suits_long_lane_kernel(const sort_job& job) const {
  return job.stable && job.key_size <= 4 && !job.segments.present() &&
         job.shape.length <= long_lanes_.size && long_lanes_.resident_blocks > 0 &&
         job.shape.count >= loader_.processors / 2;
}

int sample_sorter::rounds_for(const sort_job& job) const {
  if (suits_long_lane_kernel(job)) return 0;
  return block_limits{.capacity = kernels_for(job).local_sorts.back().size}.rounds_for(
      job.shape.length);
}

void sample_sorter::choose_sizes(const sort_job& job, sample_sort_plan& plan) const {
  const kernel_set& kernels = kernels_for(job);
  const index_t length = job.shape.length;
  const index_t size = job.shape.size();
  const index_t per_block = size / loader_.wave();
  plan.rounds = rounds_for(job);
  const bool is_direct = plan.rounds == 0;
  plan.local_sort = &smallest_for(kernels.local_sorts, is_direct ? length : 2 * size / max_buckets);
  if (is_direct && length > plan.local_sort->size) plan.local_sort = &long_lanes_;
  if (!is_direct && job.segments.present()) plan.local_sort = &kernels.local_sorts.back();
  plan.partition = &smallest_for(kernels.partitions, per_block);
  loader_.require_shared_memory(plan.local_sort->shared_bytes);
  if (!is_direct) loader_.require_shared_memory(kernels.splitters.front().shared_bytes);

  block_limits& limits = plan.first.limits;
  limits.capacity = plan.local_sort->size;
  limits.part_size = part_size_for(limits.capacity);
  plan.first.lists_itself = is_single_lane(job) && plan.rounds == 1;
  // Joined buckets fall short of the limit, and should still make no more than one wave of tasks.
  const index_t share = plan.first.lists_itself ? per_block : per_block * 4 / 3;
  limits.block_share =
      static_cast<int>(std::clamp<index_t>(share, least_block_share, limits.capacity));
  limits.bucket_size = plan.first.lists_itself
                           ? std::min(limits.block_share, limits.capacity / buckets_per_block)
                           : std::max(limits.block_share / buckets_per_block, least_block_share);
  limits.tile_size = is_direct ? limits.capacity : plan.partition->size;
  if (!is_direct && !job.segments.present()) {
    // The tiles of a lane are about equal, in whole warps.
    const index_t per_warp = limits.tile_size / block_warps;
    const index_t even = divide_up(length, divide_up(length, limits.tile_size));
    limits.tile_size = static_cast<int>(divide_up(even, per_warp) * per_warp);
  }
}

/// Sets the most that the lists can hold, whatever the keys. These never shrink as a job grows:
/// they are what the largest kernels need, and what smaller ones add, which only make a few waves
/// of tasks.
void sample_sorter::bound_lists(const sort_job& job, index_t longest_unlisted,
                                sample_sort_plan& plan) const {
  const kernel_set& kernels = kernels_for(job);
  const index_t size = job.shape.size();
  const index_t wave = std::min(size / least_block_share, loader_.wave() + max_buckets) + 1;
  index_t segments = 0;
  for (int round = 0; round < plan.rounds; ++round) {
    segments = std::min(segments * max_buckets, segments + size / least_mean_segment);
    if (job.segments.present()) {
      // A caller's segment joins when the rounds that are left are just enough for it.
      segments +=
          std::min(job.segments.count, size / plan.first.limits.reach_of(plan.rounds - round - 1));
    } else if (round == 0) {
      segments = job.shape.count;
    }
    plan.most_segments[round] = segments;
    plan.most_tasks[round] = size / kernels.partitions.back().size + wave + segments;
  }
  // Two groups of buckets in a row hold more than a block's share, and a long one has several
  // parts.
  const int capacity = kernels.local_sorts.back().size;
  index_t& tasks = plan.most_tasks[plan.rounds];
  tasks = 2 * size / capacity + size / part_size_for(capacity) + 3 * wave + segments;
  if (job.segments.present()) tasks += std::min(job.segments.count, size / longest_unlisted);
}

sample_sort_plan sample_sorter::plan(const sort_job& job, address scratch, scratch_layout parts,
                                     index_t longest_unlisted) const {
  sample_sort_plan plan;
  choose_sizes(job, plan);
  sort_round& first = plan.first;
  first.codec = key_codec{job};
  first.payload = payload_format{job};
  first.stable = job.stable;
  first.writes_keys = job.keys_out.present();
  first.length = job.shape.length;
  first.lane_count = static_cast<std::uint32_t>(job.shape.count);
  first.shape = job.shape;
  first.use(input_buffer, {job.keys_in, job.payload_in});
  first.use(output_buffer, {job.keys_out, job.payload_out});
  if (!job.segments.present()) {
    first.tasks_per_lane =
        static_cast<std::uint32_t>(divide_up(job.shape.length, first.limits.tile_size));
  }

  if (plan.rounds > 0 || job.segments.present()) {
    bound_lists(job, longest_unlisted, plan);
    lay_out_lists(job, scratch, parts, plan);
  } else {
    plan.most_tasks[0] = job.shape.count;
  }
  plan.before_buffers = parts;
  lay_out_buffers(job, scratch, parts, plan);
  plan.scratch_bytes = parts.bytes();
  return plan;
}

void sample_sorter::sort(const sort_job& job, const sample_sort_plan& plan,
                         cudaStream_t stream) const {
  kernel_chain chain{loader_, stream};
  sort_round round = plan.first;
  round.seed =
      static_cast<std::uint32_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  for (int number = 0; number < plan.rounds; ++number) {
    partition(job, plan, number, round, chain);
    round.buffers[source_buffer] = round.buffers[target_buffer];
    round.source_runs = round.target_runs;
    if (round.lists_itself) break;
    chain.launch(kernels_for(job).listing, plan.most_segments[number], round);
    round.tasks_per_lane = 0;
    round.trend_count = 0;
    round.samplers_per_segment = 1;
  }
  round.own = plan.lists[plan.rounds];
  chain.launch(*plan.local_sort, plan.most_tasks[plan.rounds], round);
}

/// Queues the first two steps of a round.
void sample_sorter::partition(const sort_job& job, const sample_sort_plan& plan, int number,
                              sort_round& round, kernel_chain& chain) const {
  round.rounds_left = plan.rounds - number;
  round.own = plan.lists[number];
  round.next = plan.lists[number + 1];
  round.use(target_buffer, plan.buffers[(round.rounds_left - 1) % 2]);
  round.target_runs = {plan.run_entries[number % 2], run_table::entries_per_tile, 1};

  // Segments differ, so the kernel is chosen for one that is half as long again as the mean.
  const index_t usual_size = number == 0 || job.segments.present()
                                 ? job.shape.length
                                 : job.shape.length / round.lane_plan.buckets * 3 / 2;
  const sort_kernel& splitters = splitters_for(kernels_for(job).splitters, round, usual_size);
  index_t samplers = std::min<index_t>(plan.most_segments[number], splitters.resident_blocks);
  if (number == 0)
    round.lane_plan =
        plan_buckets(round.limits, job.shape.length, round.rounds_left, splitters.size);
  if (number == 0 && is_single_lane(job)) {
    samplers = std::clamp<index_t>(divide_up(round.lane_plan.samples(), warp_threads), 1,
                                   loader_.processors);
    round.samplers_per_segment = static_cast<int>(samplers);
    // Blocks beyond those that run beside the samplers must wait, but too few would take longer.
    const index_t free_blocks = std::max<index_t>(
        splitters.resident_blocks - (plan.rounds == 1 ? samplers : 0), loader_.processors / 2);
    round.trend_count = static_cast<int>(std::clamp<index_t>(
        std::min(free_blocks, job.shape.length / keys_per_trend_block), 1, block_threads));
    // A bucket has runs in all the lane's tiles, and finds them side by side.
    round.target_runs = {round.target_runs.entries, 1, round.tasks_per_lane};
  }
  chain.launch_all(splitters, samplers + round.trend_count, round);
  const index_t tiles =
      round.tasks_per_lane > 0 ? job.shape.count * round.tasks_per_lane : plan.most_tasks[number];
  chain.launch(*plan.partition, tiles, round,
               staged_bytes(*plan.partition, job.key_size, round.payload.bytes()));
}

}  // namespace stridewise::detail::cuda
