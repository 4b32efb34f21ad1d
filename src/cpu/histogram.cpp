// Each thread counts a range of the indices, the first into the result and the others into copies.
// If the bins are too many to copy for all, threads that share a range each own some of the bins.

#include "core/jobs/histogram.hpp"

#include "core/host/threads.hpp"
#include "cpu/jobs.hpp"
#include "cpu/lane_runs.hpp"
#include "cpu/targets.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <atomic>

namespace stridewise::detail::cpu {
namespace {

/// A thread with fewer indices for each bin would not repay clearing and adding its copy.
constexpr index_t indices_per_bin = 2;

/// No two copies share a cache line.
index_t bytes_of_copy(const histogram_job& job) {
  return divide_up(job.bins.extent * job.counts.element_size, cache_line) * cache_line;
}

index_t most_copies(const histogram_job& job) {
  const index_t share = std::max(elements_per_thread, indices_per_bin * job.bins.extent);
  const index_t threads = std::clamp<index_t>(job.indices.length / share, 1, tuning::most_workers);
  return std::min(threads - 1, tuning::most_buffer_bytes / bytes_of_copy(job));
}

/// Returns how many indices it counted.
template <class Count>
index_t count_range(const histogram_job& job, index_range range, index_t owner, index_t owners,
                    const single_lane& counts) {
  indexed_axis axis = job.bins;
  axis.stride = counts.stride;
  const targets bins{axis, sizeof(Count), owner, owners};
  index_reader reader{axis, job.indices.stride};
  index_t counted = 0;
  for_each_block(range, index_reader::capacity, [&](index_range block) {
    counted += bins.for_each(reader.read(&job.indices.at<std::byte>(block.begin), block.size()),
                             counts.origin.pointer(), 0,
                             [](index_t, std::byte* bin) { ++*reinterpret_cast<Count*>(bin); });
  });
  return counted;
}

template <class Count>
index_t count_all(const histogram_job& job, address scratch) {
  const index_t bins = job.bins.extent;
  const int threads = threads_for(job.indices.length);
  const index_t ranges = std::min<index_t>(threads, most_copies(job) + 1);
  const index_t owners = targets::owners_among(threads / ranges, job.bins, sizeof(Count));
  const auto counts_of = [&](index_t range) -> single_lane {
    if (range == 0) return job.counts;
    return {scratch + (range - 1) * bytes_of_copy(job), sizeof(Count), bins, sizeof(Count)};
  };

  parallel_ranges(threads_for(bins * (ranges - 1)), ranges - 1, [&](index_t begin, index_t end) {
    std::fill_n(scratch.pointer() + begin * bytes_of_copy(job), (end - begin) * bytes_of_copy(job),
                std::byte{});
  });
  std::atomic<index_t> counted = 0;
  parallel_for(static_cast<int>(ranges * owners), ranges * owners, [&](index_t task) {
    const index_t range = task / owners;
    counted += count_range<Count>(job, part_of(job.indices.length, range, ranges), task % owners,
                                  owners, counts_of(range));
  });
  parallel_ranges(threads_for(bins * (ranges - 1)), bins, [&](index_t begin, index_t end) {
    const single_lane totals = job.counts;
    for (index_t range = 1; range < ranges; ++range) {
      const Count* const copy = &counts_of(range).template at<Count>(0);
      for (index_t bin = begin; bin < end; ++bin) totals.at<Count>(bin) += copy[bin];
    }
  });
  return counted;
}

}  // namespace

template <>
index_t scratch_bytes(const histogram_job& job) {
  return most_copies(job) * bytes_of_copy(job);
}

template <>
void run(const histogram_job& job, address scratch) {
  const auto count =
      job.counts.element_size == 8 ? count_all<std::uint64_t> : count_all<std::uint32_t>;
  if (count(job, scratch) == job.indices.length) return;
  const operand indices{job.indices.origin, job.indices.stride};
  report({first_bad_index({.length = job.indices.length}, indices, job.bins), job.call});
}

}  // namespace stridewise::detail::cpu
