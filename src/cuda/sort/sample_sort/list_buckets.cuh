#pragma once

#include "cuda/block/prefix_sum.cuh"
#include "cuda/sort/sample_sort/presorted.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// Makes the buckets of a partitioned segment into the next round's segments, or into the tasks of
/// the local sort. It lies in shared memory, and each of the block's first threads looks after a
/// bucket.
template <class Code>
class bucket_list {
 public:
  /// Warps that have no buckets do the rest side by side. A barrier must follow.
  __device__ void read_buckets(const sort_round& round, std::uint32_t index) {
    const segment_buckets<Code>& found = buckets_of<Code>(round, index);
    const bool is_listed = round.tasks_per_lane == 0;
    if (const int bucket = thread_index(); bucket <= max_buckets) {
      const index_t size = is_listed ? round.own.segments[index].size : round.length;
      const auto start = static_cast<index_t>(found.starts[bucket % max_buckets]);
      splitters_[bucket] = found.map.splitters[found.map.place_of(bucket % max_buckets)];
      starts_[bucket] = bucket < found.map.buckets ? start : size;
      ends_[bucket] = static_cast<std::uint16_t>(bucket + 1);
    } else if (thread_index() == block_threads - 1) {
      const segment parent = segment_at(round, index);
      parent_ = parent;
      buckets_ = found.map.buckets;
      all_ = {.first = round.pointers(target_buffer, parent.lane, parent.begin),
              .kind = buckets_ == 1 ? record_source::layout::moved : record_source::layout::runs,
              .may_tie = found.has_ties,
              .first_tile = parent.first_tile,
              .end_tile = parent.first_tile + tiles_in(round, parent.size, false)};
    } else if (thread_index() == block_threads - 1 - warp_threads) {
      output_ = is_listed ? round.pointers(output_buffer, round.own.segments[index].lane,
                                           round.own.segments[index].begin)
                          : round.pointers(output_buffer, index, 0);
    }
  }

  __device__ void list_segments(const sort_round& round) {
    const int bucket = thread_index();
    const index_t size = bucket < max_buckets ? size_of(bucket) : 0;
    const auto segments = sums_[0](size > 0 ? 1 : 0);
    const auto tiles = sums_[1](size > 0 ? tiles_in(round, size, is_tied(bucket)) : 0);
    const std::uint64_t reserved = reserve(round, segments.total, tiles.total);
    if (size == 0) return;
    const auto first = static_cast<std::uint32_t>(reserved >> 32);
    round.next.segments[first + segments.before] = {
        .from = source_of(bucket),
        .lane = parent_.lane,
        .begin = parent_.begin + starts_[bucket],
        .size = size,
        .first_tile = static_cast<std::uint32_t>(reserved) + tiles.before,
        .first_sibling = first,
        .end_sibling = first + segments.total,
        .tied = is_tied(bucket),
        .code = code_of(bucket)};
  }

  __device__ void list_tasks(const sort_round& round) {
    const std::uint32_t count = count_tasks(round, true);
    block_task* const tasks =
        round.next.tasks + static_cast<std::uint32_t>(reserve(round, 0, count));
    by_block(count, [&](std::uint32_t number) {
      const int group =
          first_where(0, max_buckets, [&](int other) { return tasks_through_[other] > number; });
      tasks[number] = task_of(round, group, number);
    });
  }

  /// Each group of buckets makes a task, or if it is a long bucket, several. Has barriers.
  __device__ std::uint32_t count_tasks(const sort_round& round, bool joins) {
    const int own = thread_index();
    const bool leads = joins ? join_buckets(round.limits.block_share) : own < max_buckets;
    const std::uint32_t tasks = leads ? tasks_in(round, own) : 0;
    const auto [before, total] = sums_[0](tasks);
    if (own < max_buckets) {
      tasks_before_[own] = before;
      tasks_through_[own] = before + tasks;
    }
    return total;
  }

  /// The thread whose group has the task with that number calls `f` with it.
  template <class Function>
  __device__ void with_own_task(const sort_round& round, std::uint32_t number, Function f) const {
    const int own = thread_index();
    if (own < max_buckets && tasks_before_[own] <= number && number < tasks_through_[own]) {
      f(task_of(round, own, number));
    }
  }

 private:
  /// Joins buckets into groups from the left, each as far as it stays within `limit`. Returns
  /// whether this thread's bucket is the first of a group, which then reaches to its `ends_`.
  __device__ bool join_buckets(int limit) {
    const int own = thread_index();
    int jump = max_buckets;
    if (own < max_buckets) {
      const index_t reach = max(starts_[own] + limit, starts_[own + 1]);
      jump = first_where(own + 1, max_buckets,
                         [&](int bucket) { return starts_[bucket + 1] > reach; });
    }
    if (own <= max_buckets) {
      ends_[own] = jumps_[own] = static_cast<std::uint16_t>(jump);
      leads_[own] = own < max_buckets && starts_[own] == 0 && starts_[own + 1] > 0;
    }
    // Pointer jumping: each step doubles how many groups are known.
    for (int known = 1; known < buckets_; known *= 2) {
      __syncthreads();
      const bool leads = jump < max_buckets && leads_[own];
      const int further = jumps_[jump];
      __syncthreads();
      if (leads) leads_[jump] = true;
      jump = further;
      if (own < max_buckets) jumps_[own] = static_cast<std::uint16_t>(jump);
    }
    __syncthreads();
    return own < max_buckets && leads_[own];
  }

  /// Takes room in the next list, and gives its counter as it was. Has a barrier.
  __device__ std::uint64_t reserve(const sort_round& round, std::uint64_t segments,
                                   std::uint32_t tasks) {
    if (thread_index() == 0)
      reserved_ = atomicAdd(&round.next.counters->segments_and_tasks, segments << 32 | tasks);
    __syncthreads();
    return reserved_;
  }

  // A group has the number of its first bucket.

  __device__ index_t size_of(int group) const { return starts_[ends_[group]] - starts_[group]; }

  /// Whether it can hold only one code.
  __device__ bool is_tied(int group) const {
    const bool has_one_code = splitters_[group] == (group == 0 ? 0 : splitters_[group - 1] + 1);
    return parent_.tied || (has_one_code && starts_[ends_[group]] == starts_[group + 1]);
  }
  __device__ std::uint64_t code_of(int group) const {
    return parent_.tied ? parent_.code : splitters_[group];
  }

  __device__ record_source source_of(int group) const {
    record_source from = all_;
    from.first_bucket = static_cast<std::uint16_t>(group);
    from.end_bucket = static_cast<std::uint16_t>(min(ends_[group], buckets_));
    return from;
  }

  __device__ int task_size(const sort_round& round, int group) const {
    const block_limits& limits = round.limits;
    if (is_tied(group)) return min(limits.block_share + limits.block_share / 4, limits.capacity);
    return size_of(group) > limits.capacity ? limits.part_size : limits.capacity;
  }

  __device__ std::uint32_t tasks_in(const sort_round& round, int group) const {
    const index_t size = size_of(group);
    if (size <= round.limits.block_share) return size > 0 ? 1 : 0;
    return static_cast<std::uint32_t>(divide_up(size, task_size(round, group)));
  }

  __device__ block_task task_of(const sort_round& round, int group, std::uint32_t number) const {
    const index_t size = size_of(group);
    const int most = task_size(round, group);
    const bool tied = is_tied(group);
    const index_t skipped = index_t{number - tasks_before_[group]} * most;
    block_task task{.from = source_of(group),
                    .target = round.buffers[output_buffer].after(
                        output_, starts_[group] + (tied ? skipped : 0)),
                    .size = static_cast<int>(min(size - skipped, index_t{most})),
                    .tied = tied,
                    .code = code_of(group),
                    .whole_size = !tied && size > most ? size : 0};
    task.from.skipped = skipped;
    if (buckets_ == 1) task.from.first = round.buffers[target_buffer].after(all_.first, skipped);
    return task;
  }

  segment parent_;
  record_source all_;  ///< Where the round has left its records.
  record_pointers output_;
  int buckets_;
  index_t starts_[max_buckets + 1];
  Code splitters_[max_buckets + 1];

  std::uint16_t ends_[max_buckets + 1];
  std::uint16_t jumps_[max_buckets + 1];
  bool leads_[max_buckets + 1];
  std::uint32_t tasks_before_[max_buckets];
  std::uint32_t tasks_through_[max_buckets];
  std::uint64_t reserved_;
  prefix_sum<> sums_[2];
};

/// The last step of a round: one block lists each segment's buckets as the work that follows.
template <class Code>
class listing_step {
 public:
  __device__ void run(const sort_round& round) {
    const key_trend trend = load_trend(round);
    for (std::uint32_t index = blockIdx.x; index < segment_count(round); index += gridDim.x) {
      list_.read_buckets(round, index);
      if (order_of_lane(round, trend) != lane_order::mixed) return;
      __syncthreads();
      round.rounds_left > 1 ? list_.list_segments(round) : list_.list_tasks(round);
      __syncthreads();
    }
  }

 private:
  bucket_list<Code> list_;
};

}  // namespace stridewise::detail::cuda
