// Each thread counts a range of the indices, the first into the result and the others into copies.

#include "core/jobs/histogram.hpp"

#include "core/host/threads.hpp"
#include "cpu/indices.hpp"
#include "cpu/jobs.hpp"
#include "cpu/lane_runs.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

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

/// Returns whether all the indices were in range.
template <class Count>
bool count_range(const histogram_job& job, index_range range, std::byte* counts, index_t stride) {
  indexed_axis axis = job.bins;
  axis.stride = stride;
  const targets bins{axis, {0, axis.extent}};
  index_reader reader{axis, job.indices.stride};
  bool in_range = true;
  for_each_block(range, index_reader::capacity, [&](index_range block) {
    in_range &=
        bins.for_each(reader.read(&job.indices.at<std::byte>(block.begin), block.size()), counts, 0,
                      [](index_t, std::byte* bin) { ++*reinterpret_cast<Count*>(bin); });
  });
  return in_range;
}

template <class Count>
bool count_all(const histogram_job& job, std::byte* scratch) {
  const int threads = threads_for_tasks(most_copies(job) + 1);
  const auto copy_of = [&](index_t part) { return scratch + (part - 1) * bytes_of_copy(job); };
  std::atomic<bool> in_range = true;
  parallel_for(threads, threads, [&](index_t part) {
    const index_range range{range_begin(job.indices.length, part, threads),
                            range_begin(job.indices.length, part + 1, threads)};
    std::byte* const counts = part == 0 ? job.counts.origin.pointer() : copy_of(part);
    if (part > 0) std::memset(counts, 0, bytes_of_copy(job));
    const index_t stride = part == 0 ? job.counts.stride : index_t{sizeof(Count)};
    if (!count_range<Count>(job, range, counts, stride)) in_range = false;
  });
  parallel_ranges(threads_for(job.bins.extent * (threads - 1)), job.bins.extent,
                  [&](index_t begin, index_t end) {
                    const single_lane counts = job.counts;
                    for (int part = 1; part < threads; ++part) {
                      const auto* const copy = reinterpret_cast<const Count*>(copy_of(part));
                      for (index_t bin = begin; bin < end; ++bin)
                        counts.at<Count>(bin) += copy[bin];
                    }
                  });
  return in_range;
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
  if (count(job, scratch.pointer())) return;
  const operand indices{job.indices.origin, job.indices.stride};
  report({first_bad_index({.length = job.indices.length}, indices, job.bins), job.call});
}

}  // namespace stridewise::detail::cpu
